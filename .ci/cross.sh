# shellcheck shell=bash
# Source this from the project's root to build and test for other systems on Debian:
#
#     source .ci/cross.sh
#     prepare_target x86_64-pc-windows-gnu && prepare_wine
#     cargo test --target x86_64-pc-windows-gnu
#
# What it fetches and builds is kept in target/ci-tools.

cross_tools=$PWD/target/ci-tools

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
    mkdir -p "$crate/src" "$libraries"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$crate/Cargo.toml"
    touch "$crate/src/lib.rs"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cembed-bitcode=yes" \
        __CARGO_TESTS_ONLY_SRC_ROOT=$cross_tools/rust-src-$version/lib/rustlib/src/rust/library \
        cargo "$action" --quiet --release -Zbuild-std=std,test,panic_unwind --target "$target" \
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
}
