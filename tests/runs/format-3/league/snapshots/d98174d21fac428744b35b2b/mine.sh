#!/bin/sh
# An Othello bot. Edit choose_move; the rest talks to the referee.

# Sets $move to one of its arguments, which are the legal moves, such as d3.
# Draw any randomness from $seed. To debug, write to stderr: echo hello >&2
choose_move() {
    shift $((seed % $#))
    move=$1
}

IFS='",'
while read -r request; do
    seed=${request#*\"seed\":}
    seed=${seed%%[!0-9]*}
    names=${request#*\"legal_moves\":\[}
    set --
    for name in ${names%%]*}; do
        [ -n "$name" ] && set -- "$@" "$name"
    done
    choose_move "$@"
    printf '{"move":"%s"}\n' "$move"
done
