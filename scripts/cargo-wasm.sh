#!/usr/bin/env bash
# Runs cargo with the compiler and the flags that WebAssembly needs. The caller names the target.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"

# For blst. Debian's default clang is older, and Apple's cannot target WebAssembly.
CC_wasm32_unknown_unknown=${CC_wasm32_unknown_unknown:-clang-19}
AR_wasm32_unknown_unknown=${AR_wasm32_unknown_unknown:-llvm-ar-19}
export CC_wasm32_unknown_unknown AR_wasm32_unknown_unknown
export CC_wasm32_wasip1=$CC_wasm32_unknown_unknown AR_wasm32_wasip1=$AR_wasm32_unknown_unknown
# blst's inlining makes it 12 KB larger, gzipped, and only a tenth faster.
export CFLAGS_wasm32_unknown_unknown='-Os -fno-inline-functions'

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
