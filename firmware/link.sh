#!/usr/bin/env bash
# link.sh CORE IMAGE ARGUMENT...: compiles C for the board that has this core, and links it into IMAGE.
#
# FLASH_LEN and RAM_LEN take the place of the board's sizes.
set -euo pipefail

here=$(dirname "$0")
# shellcheck source=firmware/cores.sh
source "$here/cores.sh"
choose_core "${1:?usage: link.sh CORE IMAGE ARGUMENT...}"

exec "$tools-gcc" "${processor[@]}" -std=c11 -Os -ffunction-sections -fdata-sections \
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fanalyzer \
    -nostartfiles "$c_library" -Wl,--gc-sections -Wl,-z,noexecstack \
    -Wl,--defsym=FLASH_START="$flash_start",--defsym=FLASH_LEN="${FLASH_LEN:-$flash_len}" \
    -Wl,--defsym=RAM_START="$ram_start",--defsym=RAM_LEN="${RAM_LEN:-$ram_len}" -T "$here/board/image.ld" \
    -I "$here/board" "$here"/board/*.c -o "$2" "${@:3}"
