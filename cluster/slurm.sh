#!/bin/sh
# Plays one tournament as a Slurm job array, and merges the shards when all have finished.
#
#     sh slurm.sh SHARDS FOLDER --seed N [OPTIONS] [BOT]...
#
# The referee, the bots and FOLDER must be at the same paths on every node. If a shard is cut
# short, give the same command again: no game is played twice. The result is FOLDER/merged.
#
# What each shard asks for; add your partition or account:
#SBATCH --job-name=referee
#SBATCH --cpus-per-task=1
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

# Slurm runs this same script for both jobs.
case ${1-} in
--play-shard)
    shard=$SLURM_ARRAY_TASK_ID shards=$2 folder=$3
    shift 3
    exec referee --shard "$shard/$shards" --out "$folder/shard-$shard" --continue \
        --concurrency "$SLURM_CPUS_ON_NODE" "$@"
    ;;
--merge)
    exec referee merge --out "$2/merged" "$2"/shard-*
    ;;
esac

if [ $# -lt 3 ]; then
    echo "usage: sh $0 SHARDS FOLDER --seed N [OPTIONS] [BOT]..." >&2
    exit 2
fi
shards=$1 folder=$2
shift 2
if [ -e "$folder/merged" ]; then
    echo "$folder/merged is there already. Move it away, or name another folder." >&2
    exit 2
fi
mkdir -p "$folder/logs"
array=$(sbatch --parsable --array="1-$shards" --output="$folder/logs/shard-%a.txt" \
    "$0" --play-shard "$shards" "$folder" "$@")
merge=$(sbatch --parsable --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    --cpus-per-task=1 --output="$folder/logs/merge.txt" "$0" --merge "$folder")
echo "Job $array plays the shards, and job $merge merges them into $folder/merged."
echo "Their output is in $folder/logs."
