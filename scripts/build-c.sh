#!/usr/bin/env bash
# build-c.sh PREFIX [CORE FEATURE...]: builds the C library, and lays it out under PREFIX.
#
# With no core it is for this machine, static and shared, with every scheme. With one it is a static library
# for that processor, with only the features named: see crates/ffi/Cargo.toml. macOS has Bash 3.2 and BSD's tools,
# so this uses nothing newer.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
built=$(mkdir -p "${CARGO_TARGET_DIR:-$root/target}" && cd "${CARGO_TARGET_DIR:-$root/target}" && pwd)
prefix=${1:?usage: build-c.sh PREFIX [CORE FEATURE...]}
core=${2:-}
features=("${@:3}")
header=$root/crates/ffi/include/byname.h

fail() {
    echo "build-c.sh: $1" >&2
    exit 1
}

cargo_rustc() {
    cargo rustc --quiet --locked --manifest-path "$root/crates/ffi/Cargo.toml" --target-dir "$built" "$@"
}

for_this_machine() {
    [[ $(uname) == Linux ]] || fail "without a core, this builds only on Linux"
    "$root/scripts/require.sh" cc cargo
    cargo_rustc --profile bare --crate-type staticlib,cdylib -- -C link-arg=-Wl,-soname,libbyname.so.1
    install -m 644 "$built/bare/libbyname_ffi.a" "$prefix/lib/libbyname.a"
    install "$built/bare/libbyname_ffi.so" "$prefix/lib/libbyname.so.1"
    ln -sf libbyname.so.1 "$prefix/lib/libbyname.so"
    system_libraries='-lm -lpthread -ldl'
}

for_a_device() {
    local exports
    # shellcheck source=firmware/cores.sh
    source "$root/firmware/cores.sh"
    choose_core "$core"
    ((${#features[@]} > 0)) || fail "name the schemes, such as: lattice-1024 vbnn-ristretto255"
    "$root/scripts/require.sh" cc cargo "$tools-gcc" "$target"
    cargo_rustc --profile "$profile" --target "$target" --crate-type staticlib \
        --config "$root/firmware/.cargo/config.toml" \
        --no-default-features --features "${features[*]}"

    # One object that shows only Byname's functions. It keeps its own memcpy and long multiplication, which
    # take constant time, whatever else the firmware links.
    read -ra exports <<<"$(grep -oE 'byname_[a-z_]+\(' "$header" | tr -d '(' | sort -u | tr '\n' ' ')"
    local object=$built/$target/$profile/byname.o
    "$tools-gcc" "${processor[@]}" -nostdlib -r -Wl,--gc-sections,--strip-debug "${exports[@]/#/-Wl,--require-defined=}" \
        -o "$object" "$built/$target/$profile/libbyname_ffi.a"
    "$tools-objcopy" --remove-section='.llvm*' --remove-section='*.eh_frame' \
        "${exports[@]/#/--keep-global-symbol=}" "$object"
    rm -f "$prefix/lib/libbyname.a"
    "$tools-ar" rcsD "$prefix/lib/libbyname.a" "$object"
    system_libraries=
}

mkdir -p "$prefix/include" "$prefix/lib/pkgconfig" "$prefix/lib/cmake/Byname"
# Builds with other features leave their results under the same name. macOS has no flock program.
exec 9<>"$built/build-c.lock"
perl -e 'flock(STDIN, 2) or die "build-c.sh: cannot lock: $!\n"' <&9
if [[ -z $core ]]; then for_this_machine; else for_a_device; fi

install -m 644 "$header" "$prefix/include"
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
for file in BynameConfig.cmake BynameConfigVersion.cmake; do
    sed "s/@VERSION@/$version/; s/@SYSTEM_LIBRARIES@/$system_libraries/" "$root/crates/ffi/cmake/$file" \
        >"$prefix/lib/cmake/Byname/$file"
done
cat >"$prefix/lib/pkgconfig/byname.pc" <<END
prefix=\${pcfiledir}/../..

Name: byname
Description: Encrypt to a name and sign as a name
Version: $version
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -lbyname
Libs.private: $system_libraries
END
