#!/usr/bin/env bash
# Opens every example in the current folder.
set -euxo pipefail

export BYNAME_AUTHORITY=authority.pub
kim='{"epoch":"2026","id":"kim@example.org"}'
in_2026() { faketime 2026-06-01 "$@"; }
secret_line() { grep ^AGE- "$@"; }

# The same spelling is still the same identity, and an authority still issues the same keys.
byname identity "$(cat rich-as-typed.json)" | cmp - rich.json
byname extract -m authority.key --ignore-time-lock "$(cat rich.json)" | secret_line | cmp - <(secret_line rich.key)
byname extract -m authority.key "$kim" | secret_line | cmp - <(secret_line both.key)

# A post-quantum set has no x25519.key.
shopt -s nullglob
for key in both.key decrypt.key rich.key x25519*.key; do
    byname decrypt -k "$key" named.age | cmp - message
done
byname decrypt -k protected.key --passphrase-file passphrase hidden.age | cmp - message
byname decrypt -k both.key two-chunks.age | cmp - <(head -c 65537 /dev/zero)
byname encrypt --to-file recipient.txt message | byname decrypt -k both.key | cmp - message
byname encrypt --to "$kim" message | byname decrypt -k both.key | cmp - message
for file in *.sealed; do
    byname open -k both.key --aad example "$file" | cmp - message
done
in_2026 byname export --format raw -k both.key --to "$(cat rich.json)" | cmp - device.bundle

byname verify --at 2026-06-01 --context example --anyone -s detached.sig message | cmp - rich.json
byname verify --at 2026-06-01 --context example --from "$kim" -s compact.sig message
in_2026 byname sign -k sign.key message | byname verify --at 2026-06-01 --from "$kim" -s - message
if [[ $PWD == *+tso-* ]]; then
    for file in embedded.sig compact-embedded.sig; do
        byname verify --at 2026-06-01 --context example --from "$kim" -s $file --recover | cmp - message
    done
fi
