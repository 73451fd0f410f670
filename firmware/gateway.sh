#!/usr/bin/env bash
# gateway.sh KEY COMMAND <uplink >downlink: the sensors' other side, made of the command line alone.
#
# It checks a packet, adds its reading to the file "readings", and replies with the command.
# BYNAME_AUTHORITY names the authority. sensor-c/sensor.c describes the packets.
set -euo pipefail
export LC_ALL=C

key=${1:?usage: gateway.sh KEY COMMAND <uplink >downlink}
command=${2:?usage: gateway.sh KEY COMMAND <uplink >downlink}
token_len=16
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

fail() {
    echo "gateway.sh: $1" >&2
    exit 1
}

cat >"$work/packet"
form='^(\{("[$]generation":[0-9]+,)?"epoch":"[0-9-]+","id":"([A-Za-z0-9][A-Za-z0-9_:-]*)"\}) ([1-9][0-9]{0,9})$'
if ! IFS= read -r heading <"$work/packet" || [[ ! $heading =~ $form ]]; then
    fail "this is no sensor's packet"
fi
sensor=${BASH_REMATCH[1]} serial=${BASH_REMATCH[3]} counter=${BASH_REMATCH[4]}

scheme=$(byname inspect "$BYNAME_AUTHORITY" | sed -n 's/^signature: //p')
signature_len=$(byname schemes --json | sed -n "s/.*\"name\":\"$scheme\"[^}]*\"output_bytes\":\([0-9]*\).*/\1/p")
head -c "-$signature_len" "$work/packet" >"$work/signed"
tail -c "$signature_len" "$work/packet" >"$work/signature"
byname verify --from "$sensor" --context 'sensor reading' -s "$work/signature" "$work/signed" >&2

# Copies of one packet may come together.
exec 9>>readings
flock 9
last=$(sed -n "s/^$serial \([0-9]*\) .*/\1/p" readings | tail -n 1)
((counter > ${last:-0})) || fail "reading $counter of $serial is a replay"

tail -c "+$((${#heading} + 2))" "$work/signed" | byname open -k "$key" --aad "$heading"$'\n' >"$work/message"
reading=$(tail -c "+$((token_len + 1))" "$work/message")
[[ $reading =~ ^[0-9]+$ ]] || fail "the reading of $serial is no number"
echo "$serial $counter $reading" >&9

{ head -c "$token_len" "$work/message" && printf %s "$command"; } | byname seal --to "$sensor" --aad 'sensor command'
