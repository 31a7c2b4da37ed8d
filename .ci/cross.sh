# shellcheck shell=bash
# Source this from the project's root to build and test for other systems on Debian:
#
#     source .ci/cross.sh
#     prepare_target "$windows" && cargo clippy --all-targets --target "$windows"
#     prepare_wine && prepare_fixtures && cargo test --target "$windows"
#
# What it fetches and builds is kept in target/ci-tools.

cross_tools=$PWD/target/ci-tools
windows=x86_64-pc-windows-gnu
# For calls of rustc that do not go through cargo.
windows_flags=(--target "$windows")

# Installs conda-forge's packages in a folder of their own, once.
conda_install() {
    local folder=$cross_tools/$1
    shift
    [[ -e $folder/installed ]] && return
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >/dev/null &&
        touch "$folder/installed"
}

# Builds the standard library for a target into a sysroot. For macOS there is no linker here, so
# only its metadata is made, which is all that a type-check reads.
build_sysroot() {
    local target=$1 sysroot=$2 version=$3 action=build
    [[ $target == *-apple-* ]] && action=check
    conda_install "rust-src-$version" --no-deps "rust-src=$version" || return
    local crate=$cross_tools/empty libraries=$sysroot/lib/rustlib/$target/lib
    # A release build aborts on a panic, and takes only a runtime that was built to.
    local aborts='profile.release.package.panic_abort.rustflags=["-Cpanic=abort"]'
    mkdir -p "$crate/src" "$libraries"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$crate/Cargo.toml"
    touch "$crate/src/lib.rs"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cembed-bitcode=yes" \
        __CARGO_TESTS_ONLY_SRC_ROOT=$cross_tools/rust-src-$version/lib/rustlib/src/rust/library \
        cargo "$action" --quiet --release -Zbuild-std=std,test,panic_unwind --target "$target" \
        -Zprofile-rustflags --config "$aborts" \
        --manifest-path "$crate/Cargo.toml" --target-dir "$crate/target" || return
    cp "$crate/target/$target"/release/deps/lib*.r[lm]* "$libraries" && touch "$sysroot/built"
    rm -rf "$crate"
}

# Lets cargo compile for a target. A standard library that rustup has installed is used as it is.
prepare_target() {
    local target=$1 version sysroot variable
    [[ -d $(rustc --print target-libdir --target "$target") ]] && return
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$cross_tools/sysroot-$version-$target
    [[ -e $sysroot/built ]] || build_sysroot "$target" "$sysroot" "$version" || return
    variable=${target^^}
    export "CARGO_TARGET_${variable//-/_}_RUSTFLAGS=--sysroot=$sysroot"
    [[ $target != "$windows" ]] || windows_flags=(--target "$windows" --sysroot "$sysroot")
}

# Lets `cargo test` and `cargo run` start Windows programs, with a Windows Python on their PATH.
prepare_wine() {
    export WINEPREFIX=$cross_tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
    if [[ ! -e $WINEPREFIX/ready ]]; then
        wineboot --init 2>/dev/null && wine winecfg -v win10 || return
        # The tests know the project by a path without a drive, so they must work on the same one.
        wine reg add 'HKCU\Environment' /v TMP /d 'Z:\tmp' /f >/dev/null || return
        x86_64-w64-mingw32-gcc -shared .ci/bcryptprimitives.c -ladvapi32 \
            -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" || return
        touch "$WINEPREFIX/ready"
    fi
    conda_install windows-python --platform win-64 python=3.12.14 || return
    export WINEPATH=Z:$cross_tools/windows-python
}

# Builds the Rust file $1, which belongs to no package, into the folder $2.
rustc_for_windows() {
    rustc --edition=2024 -O -Cstrip=symbols "${windows_flags[@]}" --out-dir "$2" "$1"
}

# The tests build their fixtures themselves, but Wine has no compiler.
prepare_fixtures() {
    local fixture
    for fixture in tests/fixtures/*.rs; do
        rustc_for_windows "$fixture" "target/$windows/tmp" || return
    done
}
