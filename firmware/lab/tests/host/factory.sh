# shellcheck shell=bash
# Runs in a site's folder, beside the programs enrol and update.

refuses() {
    local cause=$1 said
    shift
    if said=$("$@" 2>&1) || [[ $said != *"$cause"* ]]; then
        echo "$*: expected a refusal with '$cause', and got: $said" >&2
        exit 1
    fi
}
device() { ./enrol shared.bin "{\"id\":\"$1\"}" "${@:2}"; }
answer() { byname extract -m authority.key --batch "$1" --wrap-to request -o answers --force; }
list() { printf '%s\r\n' serial,request "$@"; }

byname export --format raw --to gateway -o shared.bin
list "sensor-1,$(device sensor-1 one)" "sensor-2,$(device sensor-2 two)" >requests.csv
answer requests.csv
answer requests.csv

list "sensor-1,$(device sensor-1 clone)" >clone.csv
refuses 'sensor-1 has a second request' answer clone.csv
list "sensor-3,$(device sensor-3 one)" >twin.csv
refuses 'sensor-3 has the same transport key as sensor-1' answer twin.csv
list "sensor-4,$(device sensor-5 five)" >mixed.csv
refuses 'line 2: the enrolment request was not made by sensor-4' answer mixed.csv
list "\"{\"\"id\"\":\"\"sensor-1\"\",\"\"\$generation\"\":1}\",$(device sensor-1 clone)" >next.csv
refuses 'current generation' answer next.csv
refuses --wrap-to byname extract -m authority.key --batch requests.csv -o answers
list sensor-4, >empty.csv
refuses 'line 2' answer empty.csv
[[ $(find answers -type f | wc -l) == 2 ]]

refuses byname_enrolment_finish device sensor-1 clone answers/sensor-1~*
device sensor-1 one answers/sensor-1~* >own.bin
byname extract -m authority.key sensor-1 | byname export --format raw -k - --to gateway | cmp - own.bin

byname extract -m authority.key releases --use sign -o releases.key
byname serve -m authority.key --init --listen 127.0.0.1:0 >url 2>/dev/null &
trap 'kill $!' EXIT
timeout 60 bash -c 'until grep -q http url; do sleep 0.05; done'
head -c 100000 /dev/urandom >image
byname sign -k releases.key --context firmware --stamp --server "$(cat url)" image | byname export --signature - -o stamped
byname sign -k releases.key --context firmware --offline image | byname export --signature - -o unstamped
later() { ASAN_OPTIONS=verify_asan_link_order=0 faketime '+3 years' ./update own.bin "$@"; }
later image stamped
refuses expired later image unstamped
refuses 'not valid' later shared.bin stamped

# A reissue lets a device enrol again, but only with a new transport key.
byname revoke sensor-1 --reissue
refuses 'sensor-1 was reissued since this request' answer requests.csv
answer clone.csv
