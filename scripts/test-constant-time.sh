#!/usr/bin/env bash
# test-constant-time.sh [BACK_END [CHECK...]]: runs the checks of tests/constant_time under Valgrind.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
export PATH=$root/target/toolchain/bin:$HOME/.cargo/bin:$PATH
scripts/require.sh cc cargo valgrind

export RUSTFLAGS='--cfg byname_memcheck'
# AWS-LC then marks its own verdicts.
export AWS_LC_SYS_CFLAGS=-DBORINGSSL_CONSTANT_TIME_VALIDATION
program=${CARGO_TARGET_DIR:-target}/memcheck/byname-constant-time
# A panic ends with another status, so it cannot pass for a planted leak.
reported=99

check() {
    local report status=0 expected=0 start=$SECONDS
    [[ $1 != leak-* ]] || expected=$reported
    report=$(valgrind --quiet --error-exitcode=$reported --leak-check=no --num-callers=30 \
        --suppressions=tests/constant_time/exceptions.supp "$program" "$1" 2>&1) || status=$?
    if ((status != expected)); then
        printf '%s\nFAILED %s, with status %s in place of %s\n' "$report" "$1" "$status" "$expected"
        return 1
    fi
    echo "ok $1 ($((SECONDS - start)) s)"
}
export -f check
export program reported

usual_checks() {
    # The third back end differs from the first only in Montgomery arithmetic and BLS12-381.
    local wanted=.
    [[ $1 != unsaturated ]] || wanted='bls12381|-ss|shamir|rfc5091|cryptid|long-fields|leak'
    echo "Of ss3840 and ss7680, only the fields: their schemes are slow, and run if they are named." >&2
    "$program" | grep --extended-regexp -- "$wanted" | grep --invert-match --extended-regexp 'ss(3840|7680)'
}

for back_end in ${1:-fastest portable unsaturated}; do
    echo "The $back_end back end"
    cargo build --quiet --locked --profile memcheck -p byname-constant-time --features "$back_end"
    # shellcheck disable=SC2016 # The inner shell expands it.
    if (($# > 1)); then printf '%s\n' "${@:2}"; else usual_checks "$back_end"; fi |
        xargs --max-procs "$(nproc)" --max-args 1 bash -c 'check "$1"' bash
done
