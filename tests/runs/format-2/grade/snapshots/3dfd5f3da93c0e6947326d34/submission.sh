#!/bin/sh
while read -r _; do echo '{"move":"a1"}'; done
