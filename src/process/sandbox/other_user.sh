#!/bin/sh
# Root runs this script to start a program as another user. It touches nothing outside the cache.
# Its arguments are the user, the cache, a build's folder, the bot's own folder, and the number of paths
# that the user has to read. Those paths follow, and then the program's variables and its command.
user=$1 cache=$2 writable=$3 own=$4 count=$5
shift 5
while [ $((count -= 1)) -ge 0 ]; do
    path=$1
    shift
    case $path in "$cache"/*) ;; *) continue ;; esac
    if [ ! -e "$path" ] || [ -L "$path" ]; then continue; fi
    chmod -R o+rX "$path"
    while [ "$path" != "$cache" ]; do
        path=${path%/*}
        chmod o+x "$path"
    done
done
[ -z "$writable" ] || chown -hR "$user" "$writable"

# Each process has a home folder that is named by its id, and that holds a copy of the bot's own folder.
if [ "${own#"$cache"/}" != "$own" ]; then
    home=$cache/homes/$$
    for earlier in "$cache"/homes/*; do
        if [ "$earlier" = "$home" ] || [ ! -d "/proc/${earlier##*/}" ]; then rm -rf "$earlier"; fi
    done
    mkdir -p "$home$own" && cp -a "$own/." "$home$own" && chown -hR "$user" "$home" || exit
    chmod o+x "$cache" "$cache/homes"
    cd "$home$PWD" || exit
    for word; do
        shift
        case $word in
        "$own" | "$own"/*) word=$home$word ;;
        HOME=/tmp | TMPDIR=/tmp) word=${word%=*}=$home ;;
        esac
        set -- "$@" "$word"
    done
fi
exec setpriv --reuid="$user" --regid="$user" --clear-groups --no-new-privs env -i "$@"
