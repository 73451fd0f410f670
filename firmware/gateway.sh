#!/usr/bin/env bash
# gateway.sh KEY COMMAND <uplink >downlink: the sensors' other side, made of the command line alone.
#
# It adds a packet's reading to the file "readings", and replies with the command.
set -euo pipefail

key=${1:?usage: gateway.sh KEY COMMAND <uplink >downlink}
command=${2:?usage: gateway.sh KEY COMMAND <uplink >downlink}

accepted=$(base64 -w0 | byname packet receive -k "$key" --from-prefix sensor- --state gateway.state)
[[ -n $accepted ]]
jq -c '{id: .from.id, counter, text}' <<<"$accepted" >>readings

# There is one reply for each reading, so their count never repeats.
printf %s "$command" |
    byname packet send -k "$key" --counter "$(wc -l <readings)" --to "$(jq -c .from <<<"$accepted")"
