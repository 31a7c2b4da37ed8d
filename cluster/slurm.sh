#!/bin/sh
# Plays one tournament as a Slurm job array, and merges the shards when all have finished.
#
#     sh slurm.sh SHARDS FOLDER --seed N [OPTIONS] [BOT]...
#
# The referee, the bots and FOLDER must be at the same paths on every node. If a shard is cut
# short, give the same command again: no game is played twice. The result is FOLDER/merged.
# Under --sprt, --rounds is the size of a wave, and waves are submitted until there is a verdict.
#
# What each shard asks for; add your partition or account:
#SBATCH --job-name=referee
#SBATCH --cpus-per-task=1
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

# Takes SHARDS FOLDER and the referee's arguments.
submit_wave() {
    array=$(sbatch --parsable --array="1-$1" --output="$2/logs/shard-%a.txt" \
        "$2/slurm.sh" --play-shard "$@")
    merge=$(sbatch --parsable --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
        --cpus-per-task=1 --output="$2/logs/merge.txt" "$2/slurm.sh" --merge "$@")
    echo "Submitted two Slurm jobs. Job $array plays the shards (the parts into which the tournament's games are split). When all have finished, job $merge merges their results into $2/merged."
}

# Slurm runs this same script for both jobs. Of two flags the later wins, so the user's -j does.
case ${1-} in
--play-shard)
    shard=$SLURM_ARRAY_TASK_ID shards=$2 folder=$3
    shift 3
    if [ -e "$folder/waves" ]; then
        set -- "$@" --rounds "$(tail -n 1 "$folder/waves")"
    fi
    exec referee --shard "$shard/$shards" --out "$folder/shard-$shard" --continue \
        --concurrency "$SLURM_CPUS_ON_NODE" "$@"
    ;;
--merge)
    shift
    status=0
    results=$(referee merge --out "$2/merged" "$2"/shard-*) || status=$?
    printf '%s\n' "$results"
    # A test can also be undecided for reasons that more rounds would not mend.
    case $status:$results in
    4:*"Undecided after "*", the cap."*) ;;
    *) exit "$status" ;;
    esac
    # Each line of `waves` is the rounds in all after one more wave.
    rounds=$(sed -n 's/^  "rounds": \([0-9]*\).*/\1/p' "$2/merged/run.json")
    [ -e "$2/waves" ] || echo "$rounds" >"$2/waves"
    next=$((rounds + $(head -n 1 "$2/waves")))
    echo "$next" >>"$2/waves"
    # It holds only copies of the shards' games.
    rm -r "$2/merged"
    submit_wave "$@"
    exit
    ;;
esac

if [ $# -lt 3 ]; then
    echo "usage: sh $0 SHARDS FOLDER --seed N [OPTIONS] [BOT]..." >&2
    exit 2
fi
folder=$2
if [ -e "$folder/merged" ] && [ ! -e "$folder/merged/.merging" ]; then
    echo "$folder/merged is there already. Move it away, or name another folder." >&2
    exit 2
fi
mkdir -p "$folder/logs"
# Later waves are submitted from a node, where this file may not be.
cmp -s "$0" "$folder/slurm.sh" || cp "$0" "$folder/slurm.sh"
submit_wave "$@"
echo "Their output is in $folder/logs."
