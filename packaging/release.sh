#!/usr/bin/env bash
# Builds the release files into target/dist: a wheel and an archive each for Linux and Windows on
# x86-64. Name `linux` or `windows` to build only those. See docs/development/working.md.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/cross.sh

dist=$PWD/target/dist
tools=$PWD/target/release-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check --requirement packaging/requirements.txt
PATH=$tools/bin:$PATH
version=$(cargo pkgid | sed 's/.*[#@]//')
mkdir -p "$dist"

# Builds a wheel, and an archive of the same program. Arguments: system, archive format, maturin's flags.
package() {
    local name=referee-$version-$1-x86_64 format=$2 stage=$tools/stage
    shift 2
    rm -rf "$stage"
    maturin build --release --out "$stage" "$@"
    python -m zipfile --extract "$stage"/*.whl "$stage/wheel"
    install -D --target-directory "$stage/$name" "$stage"/wheel/*.data/scripts/*
    cp -r README.md LICENSE docs "$stage/$name"
    python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "$dist/$name" "$format" "$stage" "$name"
    cp "$stage"/*.whl "$dist"
}

(($# > 0)) || set -- linux windows
for system in "$@"; do
    case $system in
    linux)
        # Zig links against glibc 2.17, and maturin checks that nothing newer is needed.
        package linux gztar --target x86_64-unknown-linux-gnu --zig --compatibility manylinux2014
        packaging/try-wheel.sh "$tools"/stage/*.whl
        ;;
    windows)
        prepare_target "$windows"
        package windows zip --target "$windows"
        ;;
    *)
        echo "usage: $0 [linux] [windows]" >&2
        exit 2
        ;;
    esac
done
cd "$dist"
sha256sum -- *"-$version-"* | tee SHA256SUMS
