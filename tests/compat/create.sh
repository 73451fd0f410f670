#!/usr/bin/env bash
# Stores one example of every format, for one pair of schemes.
set -euo pipefail

encryption=${1:?usage: create.sh ENCRYPTION SIGNATURE}
signature=${2:?usage: create.sh ENCRYPTION SIGNATURE}
set=$(dirname "$0")/v1/$encryption+$signature
mkdir -p "$(dirname "$set")"
mkdir "$set"
cd "$set"

# The examples' keys are valid in 2026.
byname() { faketime 2026-06-01 byname "$@"; }
export BYNAME_AUTHORITY=authority.pub
kim='{"id":"kim@example.org","epoch":"2026"}'
# Every attribute with a meaning, and every kind of JSON value.
rich='{"id":"Émile <Émile@Example.org>","epoch":"2026","after":"2026-01-01T01:00+01:00",
  "until":"2026-12-31","once":"AAECAwQFBgcICQoLDA0ODw","z":[1.50,1e-7,null,true,{"😀":"\t","ﬁ":0}]}'

echo 'Stored by an earlier release.' >message
echo 'example passphrase' >passphrase
byname setup . --encryption "$encryption" --signature "$signature" --period year --allow-weak
byname extract -m authority.key "$kim" -o both.key
byname extract -m authority.key "$kim" --use decrypt -o decrypt.key
byname extract -m authority.key "$kim" --use sign -o sign.key
byname extract -m authority.key "$kim" --new-passphrase-file passphrase -o protected.key
byname extract -m authority.key "$rich" -o rich.key
# A post-quantum file can have no X25519 recipient.
others=(--to "$rich")
if ! byname schemes | grep "^$encryption .* yes " >/dev/null; then
    age-keygen -o x25519.key
    others+=(--to "$(age-keygen -y x25519.key)")
fi
byname recipient "$kim" >recipient.txt

byname encrypt --to "$kim" "${others[@]}" -o named.age message
byname encrypt --to "$kim" --hide-recipients --armor -o hidden.age message
head -c 65537 /dev/zero | byname encrypt --to "$kim" -o two-chunks.age
byname seal --to "$kim" --aad example -o message.sealed message
byname seal --to "$kim" --aad example --armor -o armored.sealed message
byname seal --to "$kim" --aad example --cipher cham-hmac-sha256 -o cham.sealed message
byname sign -k rich.key --context example -o detached.sig message
byname sign -k sign.key --context example --compact -o compact.sig message
if [[ $signature == tso-* ]]; then
    byname sign -k sign.key --context example --embed -o embedded.sig message
    byname sign -k sign.key --context example --embed --compact -o compact-embedded.sig message
fi
byname export --format raw -k both.key --to "$rich" -o device.bundle
byname identity "$rich" >rich.json
echo "$rich" >rich-as-typed.json
