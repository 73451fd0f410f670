# shellcheck shell=bash
# What every command of a script can count on.

set -o pipefail
umask 022
export XDG_STATE_HOME=$PWD/.state XDG_CONFIG_HOME=$PWD/.config GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export BYNAME_AUTHORITY=acme/authority.pub LC_ALL=C.UTF-8 SHELL=/bin/bash TERM=xterm

# Each script starts with these files.
first_steps() {
    echo hello >note &&
        byname setup acme &&
        issue kim@example.org -o kim.key &&
        issue lee@example.org -o lee.key &&
        byname encrypt --to kim@example.org -o note.age note
}

issue() { byname extract -m acme/authority.key "$@"; }

# The identities that a file on standard input is for, on one line.
addressees() { byname inspect | sed -n 's/^ *identity: //p' | paste -sd ' '; }

fingerprint() { byname inspect "$1" | sed -n 's/^authority: //p'; }

# What PowerShell's > makes of text.
utf16() { printf '\xff\xfe' && sed 's/$/\r/' "$@" | iconv -f latin1 -t utf-16le; }

# each_saved_form FILE COMMAND...: runs COMMAND with each form of FILE in the file "saved".
each_saved_form() {
    local file=$1 form
    shift
    for form in crlf bom utf16 padded unterminated indented; do
        case $form in
        crlf) sed 's/$/\r/' "$file" ;;
        bom) printf '\xef\xbb\xbf' && cat "$file" ;;
        utf16) utf16 "$file" ;;
        padded) printf '\n \n' && cat "$file" && printf '\n\n' ;;
        unterminated) head -c -1 "$file" ;;
        indented) sed 's/^/    /' "$file" ;;
        esac >saved
        "$@" || return
    done
}

# flip FILE OFFSET: changes one bit.
flip() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\x$(printf %02x $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Runs a command line on a terminal, typing standard input, and prints what the screen got.
on_terminal() { script -qec "stty cols 100 rows 24; $1" /dev/null; }

# Waits, for at most a minute, until the last job has opened a file without a name.
await_temporary_file() {
    for _ in {1..1200}; do
        [[ -n $(find "/proc/$!/fd" -lname "$PWD/#*") ]] && return
        sleep 0.05
    done
    return 1
}

# signalled SIGNAL COMMAND...: sends SIGNAL while COMMAND is writing, and then ends its input.
signalled() {
    local signal=$1 feed
    shift
    rm -f feed && mkfifo feed
    set -m
    "$@" <feed &
    exec {feed}>feed
    echo part >&"$feed"
    await_temporary_file && kill -s "$signal" $!
    [[ $1 == nohup ]] && sleep 0.2 && exec {feed}>&-
    wait $!
}

# Ctrl-C on a pipeline, whose first program dies and so ends the input of the second.
interrupt_pipeline() {
    set -m
    (echo part && exec sleep 60) | "$@" &
    await_temporary_file && kill -s INT %%
    wait $!
}

# each_fault FAULT CHECK COMMAND...: makes each of COMMAND's changes to the disk in turn go wrong, as
# strace's FAULT says, and runs CHECK after each try.
each_fault() {
    local fault=$1 check=$2 call nth
    shift 2
    for call in mkdir write fdatasync fsync symlink linkat rename unlinkat; do
        for ((nth = 1; ; nth++)); do
            (strace -qo trace -e "inject=$call:$fault:when=$nth" "$@" || true) 2>/dev/null
            eval "$check" || return
            grep -qE 'INJECTED|killed by' trace || break
            echo "$call"
        done
    done
}

# peak_kib FILE COMMAND...: records the most memory that COMMAND used.
peak_kib() { command time -f %M -o "$@"; }

# plugin_commands RECIPIENTS EXTENSION: plays a client of age, and lists what the plugin answers.
plugin_commands() {
    {
        sed 's/.*/-> add-recipient &\n/' "$1"
        printf -- '-> %s\n%s\n' wrap-file-key AAAAAAAAAAAAAAAAAAAAAA "$2" ''
    } | plugin_answers recipient-v1
}

# plugin_unwraps STANZA...: the same, for Kim's key and a header of these stanzas and that of note.age.
plugin_unwraps() {
    {
        sed -n 's/^AGE-PLUGIN.*/-> add-identity &\n/p' kim.key
        { printf -- '-> %s\n\n' "$@" && sed '1d; /^--- /Q' note.age; } | sed 's/^->/& recipient-stanza 0/'
    } | plugin_answers identity-v1
}

# plugin_answers STATE_MACHINE: what the plugin answers to the commands on standard input.
plugin_answers() {
    { cat && printf -- '-> done\n\n' && printf -- '-> ok\n\n%.0s' {1..100}; } >request
    age-plugin-byname --age-plugin "$1" <request |
        grep -oP '^-> \K(labels( \w+)?|(recipient-stanza|file-key) \d|error [a-z0-9 ]+|done)( |$)' |
        sed 's/ $//' | paste -sd ,
}

# make_store FOLDER: starts that authority's server once.
make_store() {
    byname serve -m "$1/authority.key" --init --listen 127.0.0.1:0 >url 2>/dev/null &
    await_text http url && kill $! && wait $! && rm url
}

# Has a configuration of these lines checked.
configured() { printf '%s\n' "$@" >server.toml && byname audit --config server.toml; }

# with_rule ISSUER LINE...: the same, for one provider and one rule.
with_rule() {
    configured '[[provider]]' 'name = "staff"' "issuer = \"$1\"" 'audience = "keys"' \
        '[[allow]]' 'provider = "staff"' 'claim = "email"' 'use = "decrypt"' "${@:2}"
}

# listening INPUT ARG...: starts `byname listen`, which writes to "got" and "log", and sets $at. Its status
# is that of `wait $!`.
listening() {
    local input=$1
    shift
    : >log
    timeout 120 byname listen "$@" 127.0.0.1:0 <"$input" >got 2>log &
    for _ in {1..1200}; do
        at=$(sed -n 's/.*listening on //p' log)
        [[ -n $at ]] && return
        sleep 0.05
    done
    return 1
}

# Opens a connection to $at on a new descriptor, $raw.
dial() { exec {raw}<>"/dev/tcp/${at/://}" && export raw; }

# Waits, for at most a minute, until a file has a text.
await_text() { timeout 60 bash -c "until grep -q '$1' '$2'; do sleep 0.05; done"; }

# newest PROGRAM ARG...: runs a program of age 1.3.
newest() { "$PROJECT/target/newest-age/bin/$1" "${@:2}"; }

# Runs a command that file permissions hold for, even as root.
unprivileged() { if ((EUID == 0)); then setpriv --bounding-set -dac_override,-dac_read_search "$@"; else "$@"; fi; }

# packet NAME COUNTER [FLAG...]: a line with NAME's packet.
packet() { printf 21.5 | byname packet send -k "$1.key" --counter "$2" --base64 "${@:3}"; }

# The counters that are accepted of the packets on standard input, on one line.
accepted() { byname packet receive "$@" | jq .counter | xargs; }

# hold KEY: keeps a connection to $at open, and waits until its process echoes. Its status is that of `wait $!`.
hold() {
    local heard
    heard=$(mktemp -p .)
    timeout 100 byname connect -k "$1" --to gateway "$at" < <(echo ping && exec sleep 100 2>/dev/null) >"$heard" &
    await_text ping "$heard"
}

# each_holder STEP FLAG...: every folder holder-* takes a step of a ceremony, with the files of all.
each_holder() {
    local step=$1 holder
    shift
    for holder in holder-*/; do
        case $step in
        deal) byname ceremony deal "$holder" --code "$(cat code)" "$@" ;;
        *) byname ceremony "$step" "$holder" holder-*/ "$@" ;;
        esac || return
    done
}
