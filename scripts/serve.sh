#!/usr/bin/env bash
# An authority to try the app with, which is gone when this ends. The arguments are the folder that holds
# the programs, and the address to listen on.
set -euo pipefail

PATH=$(cd "${1:?usage: serve.sh FOLDER [ADDRESS]}" && pwd):$PATH
mailbox=$(cd "$(dirname "$0")/../web/scripts" && pwd)/mailbox.js
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export BYNAME_AUTHORITY=trial/authority.pub
unset BYNAME_DATABASE_URL
you=you@example.org

quietly() { "$@" 2>errors || { cat errors >&2 && return 1; }; }

quietly byname setup trial
mkfifo ready
{ exec node "$mailbox" >ready; } 2>&1 &
read -r smtp <ready
cat >server.toml <<END
mail = { url = "$smtp", sender = "keys@example.org" }
allow = [{ provider = "mail", ids = { any_address = true, except = [] }, use = "both" }]
END
byname serve -m trial/authority.key --config server.toml --init --listen "${2:-127.0.0.1:0}" >ready 2>log &
read -r url <ready || { cat log >&2 && exit 1; }

message=$(echo "It works. Now encrypt something to $you." | quietly byname encrypt --to $you --armor)
link=$(quietly byname invite $you --link "$url")
cat <<END

$message

Open this link, which invites you as $you, and paste the text above:

    $link

Any other address can log in by email. No mail leaves this machine: each is printed below.

Ctrl-C ends the authority. Nothing that was encrypted under it opens after that.
END
wait
