#!/usr/bin/env bash
# `wine.sh build` builds the referee and timer.rs for Windows. Other arguments go to the timer.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source .ci/cross.sh
prepare_target "$windows"
prepare_wine
built=target/$windows/release
if [[ $1 == build ]]; then
    cargo build --quiet --release --target "$windows"
    rustc_for_windows benches/src/windows/timer.rs "$built"
else
    wine "$built/timer.exe" "$PWD/$built/referee.exe" "$@"
fi
