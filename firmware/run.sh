#!/usr/bin/env bash
# run.sh CORE IMAGE [QEMU'S FLAG...]: runs an image under QEMU. The board's files are in the current folder.
set -euo pipefail

# shellcheck source=firmware/cores.sh
source "$(dirname "$0")/cores.sh"
choose_core "${1:?usage: run.sh CORE IMAGE [FLAG...]}"

exec "$qemu" -machine "$machine" -display none -monitor none -serial none \
    -chardev stdio,id=log -semihosting-config enable=on,target=native,chardev=log \
    -kernel "$2" "${@:3}" </dev/null
