#!/usr/bin/env bash
# Fuzzes the targets named, or else all, one after another. It stops at the first fault.
set -euo pipefail

seconds=${1:?usage: fuzz.sh SECONDS [TARGET...]}
shift
# libFuzzer takes 0, or anything that is no number, as no limit.
[[ $seconds =~ ^[1-9][0-9]*$ ]] || {
    echo "fuzz.sh: '$seconds' is not a number of seconds" >&2
    exit 2
}

root=$(cd "$(dirname "$0")/.." && pwd)
target_dir=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")/fuzz
export PATH=$root/target/toolchain/bin:$HOME/.cargo/bin:$PATH

"$root/scripts/require.sh" cc c++ cargo
# Neither Debian nor conda-forge has it.
type -P cargo-fuzz >/dev/null ||
    cargo install cargo-fuzz --version 0.13.2 --locked --debug --root "$root/target/toolchain"

# This folder's .cargo/config.toml has the profile.
cd "$root/fuzz"
# cargo-fuzz has no --locked.
cargo fetch --locked
targets=${*:-$(cargo fuzz list)}
: "${targets:?there are no targets}"

# A sanitizer would need nightly Rust. Debug assertions bring overflow checks with them.
# A dependency may weaken its checks under cfg(fuzzing).
build=(--sanitizer none --debug-assertions --no-cfg-fuzzing --features libfuzzer --target-dir "$target_dir")
# Some schemes take a hundred times as long as others, and would otherwise get nearly all the time.
search=(-max_total_time="$seconds" -entropic_scale_per_exec_time=1 -timeout=60 -print_final_stats=1)
for target in $targets; do
    cargo fuzz run "${build[@]}" "$target" -- "${search[@]}"
done
