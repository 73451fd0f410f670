#!/usr/bin/env bash
# Makes sure that each program, library or Rust target named is there, installing those that are not.
#
# Programs come from Debian's packages. Rust comes from rustup, or else from conda-forge into
# target/toolchain, which the Makefile puts on the PATH, or else from Debian's newer -web packages.
# Debian's Node is too old and it has no cargo-deny, Mailpit, sops, Deno or Bun, so those come from conda-forge too.
# Keycloak comes from Maven Central.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)

is_at_least() { printf '%s\n' "$1" "$2" | sort --version-sort --check=quiet; }

is_rust_tool() { [[ $1 == cargo || $1 == cargo-clippy || $1 == cargo-fmt ]]; }

is_rust_target() { [[ $1 == wasm32-* || $1 == thumbv* || $1 == riscv32* || $1 == *-unknown-linux-* || $1 == *-pc-windows-* ]]; }

has() {
    if is_rust_target "$1"; then
        [[ -d $(rustc --print target-libdir --target "$1" 2>/dev/null) ]]
        return
    fi
    case $1 in
    libc6-dev-arm64-cross) [[ -f $(aarch64-linux-gnu-gcc -print-file-name=crt1.o 2>/dev/null) ]] ;;
    libc6-dev-armhf-cross) [[ -f $(arm-linux-gnueabihf-gcc -print-file-name=crt1.o 2>/dev/null) ]] ;;
    libnewlib-arm-none-eabi) [[ -f $(arm-none-eabi-gcc -print-file-name=libc.a 2>/dev/null) ]] ;;
    picolibc-riscv64-unknown-elf) [[ -f $(riscv64-unknown-elf-gcc -print-file-name=picolibc.specs 2>/dev/null) ]] ;;
    mosquitto) [[ -x /usr/sbin/mosquitto ]] ;;
    keycloak) has java && compgen -G "$root/target/keycloak/*.tar.gz" >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    wine64) has wineserver && wine --version >/dev/null 2>&1 ;;
    pgbouncer) [[ -x /usr/sbin/pgbouncer ]] ;;
    libgmp-dev) cc -E -include gmp.h - </dev/null >/dev/null 2>&1 ;;
    libssl-dev) pkg-config --exists openssl 2>/dev/null ;;
    newest-age) [[ -x $root/target/newest-age/bin/age ]] ;;
    node) type -P node >/dev/null && is_at_least 20.19 "$(node --print process.versions.node)" ;;
    postgresql) [[ -x ${POSTGRES_BIN:-}/initdb ]] || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ;;
    *) type -P "$1" >/dev/null ;;
    esac
}

fail() {
    echo "require.sh: $1" >&2
    exit 1
}

debian_package() {
    case $1 in
    cc | c++) echo build-essential ;;
    musl-gcc) echo musl-tools ;;
    x86_64-w64-mingw32-gcc) echo gcc-mingw-w64-x86-64 ;;
    man) echo man-db ;;
    *-gcc) echo "gcc-${1%-gcc}" ;;
    gp) echo pari-gp ;;
    systemd-analyze) echo systemd ;;
    qemu-aarch64 | qemu-arm) echo qemu-user ;;
    qemu-system-riscv32) echo qemu-system-misc ;;
    mosquitto_pub) echo mosquitto-clients ;;
    script) echo bsdutils ;;
    prlimit | setpriv | setsid) echo util-linux ;;
    wasm-opt) echo binaryen ;;
    WebKitWebDriver) echo webkit2gtk-driver ;;
    xvfb-run) echo xvfb ;;
    *) echo "$1" ;;
    esac
}

install_from_debian() {
    has apt-get || fail "install these Debian packages, or their equivalents, and try again: $*"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

install_from_conda() {
    local prefix=$root/target/toolchain action=create
    [[ ! -d $prefix/conda-meta ]] || action=install
    micromamba "$action" -y -p "$prefix" -c conda-forge "$@"
    hash -r
}

# rustup leaves a stand-in for each tool on the PATH, so only running one shows that it is there.
has_rust_tool() {
    local needed found
    needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    found=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) &&
        is_at_least "$needed" "$found" &&
        "$1" --version >/dev/null 2>&1
}

install_rust_tool() {
    has_rust_tool "$1" && return
    if has rustup; then
        rustc --version >/dev/null 2>&1 || rustup default stable
        rustup component add clippy rustfmt
    elif has micromamba; then
        install_from_conda rust
    else
        install_from_debian cargo-web rustc-web rust-web-clippy rustfmt-web
    fi
    hash -r
    has_rust_tool "$1" || fail "the installed Rust is older than rust-version in Cargo.toml; run: rustup update"
}

# A target's standard library must come from where its compiler came.
install_rust_target() {
    has "$1" && return
    local sysroot
    sysroot=$(rustc --print sysroot)
    if [[ -d $sysroot/conda-meta ]]; then
        micromamba install -y -p "$sysroot" -c conda-forge "rust-std-$1"
    elif has rustup; then
        rustup target add "$1"
    elif has micromamba; then
        install_from_conda rust "rust-std-$1"
    else
        fail "the installed Rust lacks the target $1; install rustup or micromamba, and try again"
    fi
}

install_cargo_deny() {
    if has micromamba; then
        install_from_conda cargo-deny
    else
        cargo install cargo-deny --locked --debug --root "$root/target/toolchain"
    fi
}

install_keycloak() {
    has_all java mvn || install_from_debian default-jre-headless maven
    mvn --batch-mode --quiet dependency:copy -DoutputDirectory="$root/target/keycloak" \
        -Dartifact=org.keycloak:keycloak-quarkus-dist:26.4.7:tar.gz
}

has_all() {
    local program
    for program in "$@"; do
        if is_rust_tool "$program"; then has_rust_tool "$program"; else has "$program"; fi || return 1
    done
}

has_all "$@" && exit

# Parts of the test suite run side by side, and two installers must not.
if has flock; then
    exec 9<"$0"
    flock 9
fi

packages=()
for program in "$@"; do
    if [[ $program =~ ^(mailpit|sops|deno|bun)$ ]] && ! has "$program"; then
        has micromamba || fail "install $program or micromamba, and try again"
        install_from_conda "${program/sops/go-sops}"
    fi
    if [[ $program == keycloak ]] && ! has keycloak; then install_keycloak; fi
    if [[ $program == node ]] && ! has node; then
        has micromamba || fail "install Node 20.19 or later, or micromamba, and try again"
        install_from_conda nodejs
    fi
    # This is kept apart from Debian's age, because the tests use both.
    if [[ $program == newest-age ]] && ! has newest-age; then
        has micromamba || fail "install micromamba, and try again"
        micromamba create -y -p "$root/target/newest-age" -c conda-forge 'age>=1.3'
    fi
    if [[ $program == cargo* ]] || is_rust_target "$program"; then continue; fi
    has "$program" || packages+=("$(debian_package "$program")")
done
((${#packages[@]} == 0)) || install_from_debian "${packages[@]}"

for program in "$@"; do
    if is_rust_tool "$program"; then install_rust_tool "$program"; fi
    if [[ $program == cargo-deny ]] && ! has cargo-deny; then install_cargo_deny; fi
    if is_rust_target "$program"; then install_rust_target "$program"; fi
    has "$program" || fail "$program could not be installed; install it and try again"
done
