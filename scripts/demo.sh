#!/usr/bin/env bash
# A tour of Byname in a scratch folder. The argument is the folder that holds the programs.
set -euo pipefail

PATH=$(cd "${1:?usage: demo.sh FOLDER}" && pwd):$PATH
document=$(cd "$(dirname "$0")/.." && pwd)/LICENSE-APACHE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$document" contract.txt

explain() { printf '\n# %s\n' "$1"; }

show() {
    printf '$ %s\n' "$*"
    "$@" 2>&1
}

show_failure() {
    if show "$@"; then
        echo "demo.sh: the last command should have failed" >&2
        exit 1
    fi
}

explain "An authority is set up once, and publishes one small file."
show byname setup acme
show cat acme/authority.pub

explain "Anyone with that file can encrypt to a name. Kim has no key yet."
show byname encrypt -a acme/authority.pub --to kim@example.org -o contract.age contract.txt
show byname inspect contract.age

explain "The authority issues Kim's key, and Kim decrypts."
show byname extract -m acme/authority.key kim@example.org -o kim.key
show byname decrypt -k kim.key -o received.txt contract.age
show cmp contract.txt received.txt

explain "Lee's key does not open Kim's file."
show byname extract -m acme/authority.key lee@example.org -o lee.key
show_failure byname decrypt -k lee.key contract.age

explain "Kim signs, and anyone verifies with only the name."
show byname sign -k kim.key -o contract.sig contract.txt
show byname verify -a acme/authority.pub --from kim@example.org -s contract.sig contract.txt

explain "The signature is not valid for any other file."
show_failure byname verify -a acme/authority.pub --from kim@example.org -s contract.sig contract.age

explain "To install the programs: cargo install --locked --path crates/cli"
