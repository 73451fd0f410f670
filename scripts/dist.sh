#!/usr/bin/env bash
# dist.sh FOLDER: builds the ready-made packages for x86-64, with their notices and checksums. `make dist`
# installs the tools and builds the app and the npm package first.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
out=${1:?usage: dist.sh FOLDER}
built=$(dirname "$out")
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
programs=(byname age-plugin-byname byname-git)
linux=x86_64-unknown-linux-musl
windows=x86_64-pc-windows-gnu

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022
mkdir "$stage/out"

# lay_out TARGET FOLDER SUFFIX: the programs, and the texts that must go with them.
lay_out() {
    CARGO_PROFILE_RELEASE_STRIP=true cargo build --locked --release -p byname-cli --target "$1"
    for program in "${programs[@]}"; do install -D "$built/$1/release/$program$3" "$2/$program$3"; done
    cp -r README.md CHANGELOG.md LICENSE-* docs "$2"
    { node js/scripts/crate-notices.js byname-cli "$1" && cat web/dist/NOTICES.txt; } >"$2/NOTICES.txt"
}

archive() {
    local folder=$stage/$archive_name
    lay_out "$linux" "$folder" ''
    cat /usr/share/doc/musl/copyright >>"$folder/NOTICES.txt"
    "$folder/byname" man-pages "$folder/man/man1"
    cp deploy/byname.service "$folder"
    tar -C "$stage" --owner=0 --group=0 --sort=name -czf "$stage/out/$archive_name.tar.gz" "$archive_name"
}

debian_package() (
    from=$stage/$archive_name
    mkdir "$stage/deb" && cd "$stage/deb"
    install -D -t usr/bin "${programs[@]/#/$from/}"
    install -D -m 644 -t usr/share/man/man1 "$from"/man/man1/*
    gzip -9n usr/share/man/man1/*
    install -D -m 644 -t usr/share/doc/byname "$from"/{README.md,CHANGELOG.md,NOTICES.txt}
    cp -r "$from/docs" usr/share/doc/byname
    cat "$from"/LICENSE-* >usr/share/doc/byname/copyright
    for file in bash:bash-completion/completions/byname zsh:zsh/vendor-completions/_byname \
        fish:fish/vendor_completions.d/byname.fish; do
        usr/bin/byname completions "${file%%:*}" | install -D -m 644 /dev/stdin "usr/share/${file#*:}"
    done
    sed 's|/usr/local/bin/|/usr/bin/|' "$from/byname.service" |
        install -D -m 644 /dev/stdin usr/lib/systemd/system/byname.service
    mkdir DEBIAN
    cat >DEBIAN/control <<END
Package: byname
Version: $version
Architecture: amd64
Maintainer: The Byname project
Section: utils
Priority: optional
Installed-Size: $(du -sk usr | cut -f 1)
Recommends: ca-certificates
Suggests: age, git
Description: encrypt to a name and sign as a name, with no certificates
 The command line, the key server with its browser app, and the programs for
 age and git. The server's systemd unit is installed, and not enabled.
END
    find usr -type f -exec md5sum {} + >DEBIAN/md5sums
    dpkg-deb --root-owner-group --build . "$stage/out"
)

windows_zip() {
    local name=byname-$version-x86_64-windows
    lay_out "$windows" "$stage/$name" .exe
    cat /usr/share/doc/mingw-w64-common/copyright >>"$stage/$name/NOTICES.txt"
    (cd "$stage" && zip -qrX "out/$name.zip" "$name")
}

wheel() {
    "$built/python/bin/maturin" build --release --strip --manifest-path python/Cargo.toml --out "$stage/wheel"
    "$built/python/bin/wheel" unpack --dest "$stage/wheel" "$stage"/wheel/*.whl
    local folder=$stage/wheel/byname-$version
    install -D -m 644 -t "$folder/byname-$version.dist-info/licenses" LICENSE-*
    node js/scripts/crate-notices.js byname-python >"$folder/byname-$version.dist-info/licenses/NOTICES.txt"
    "$built/python/bin/wheel" pack --dest-dir "$stage/out" "$folder"
}

archive_name=byname-$version-x86_64-linux
archive
debian_package
windows_zip
wheel
npm pack --silent --ignore-scripts --pack-destination "$stage/out" ./js
(cd "$stage/out" && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .)
rm -rf "$out"
mv "$stage/out" "$out"
ls -l "$out"
