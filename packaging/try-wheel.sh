#!/usr/bin/env bash
# Installs a wheel in a new virtualenv, and plays a Python bot with only that on PATH.
set -euo pipefail
wheel=$(realpath "$1")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"

python3 -m venv env
env/bin/pip install --quiet --disable-pip-version-check "$wheel"
bare() { env -i HOME="$place" PATH="$place/env/bin" "$@"; }
bare referee new mine.py >/dev/null
bare referee mine.py greedy --rounds 10 --move-time 10s --out run >/dev/null
[[ $(grep -c ,finished, run/games.csv) == 20 ]]
bare python -c 'import othello_referee; assert len(othello_referee.load("run").games) == 20'
echo "$(basename "$wheel") installs and plays."
