#!/usr/bin/env bash
# test-matching.sh 'FILTER...' COMMAND...: runs the tests of a `cargo test` command that match any filter.
#
# Cargo accepts a filter that matches no test. Here that is an error, so a renamed module is not left out.
set -euo pipefail

read -ra filters <<<"${1:?usage: test-matching.sh 'FILTER...' COMMAND...}"
shift
tests=$("$@" -- --list)
for filter in "${filters[@]}"; do
    if [[ $tests != *"$filter"* ]]; then
        echo "test-matching.sh: no test has $filter in its name" >&2
        exit 1
    fi
done
exec "$@" -- "${filters[@]}"
