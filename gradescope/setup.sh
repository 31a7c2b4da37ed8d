#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image.
# It expects a Linux build of `referee` beside it in the autograder's zip.
set -eu

apt-get update
# Keep the languages that your class may use.
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    python3 gcc g++ libc6-dev default-jdk-headless nodejs

# For root alone, so that no bot can pass a level off as its own.
install -m 700 /autograder/source/referee /usr/local/bin/referee
# A build that this image cannot run should fail now, and not at the first submission.
referee --version
