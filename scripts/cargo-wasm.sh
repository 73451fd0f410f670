#!/usr/bin/env bash
# Runs cargo with the flags that WebAssembly needs. The caller names the target.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"

simd=(-C target-feature=+simd128)
# The stack comes first in memory, where an overflow traps.
module=("${simd[@]}" -C link-arg=--stack-first -C link-arg=--export=__stack_high)
# Optimising once more, in the linker, drops the messages of panics, which nothing reads: 7 KB.
module+=(-C linker-plugin-lto)

# A caller's own flags would take the place of those above.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
as_toml() { printf "'%s'," "$@"; }
exec cargo "$1" --locked \
    --config "target.wasm32-unknown-unknown.rustflags=[$(as_toml "${module[@]}")]" \
    --config "target.wasm32-wasip1.rustflags=[$(as_toml "${simd[@]}")]" \
    --config "target.wasm32-wasip1.runner=['node','--no-warnings','$root/js/scripts/run-wasi.js']" \
    "${@:2}"
