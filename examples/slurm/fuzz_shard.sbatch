#!/usr/bin/env bash
# One task of the array that submit.sh starts.
#SBATCH --job-name=fenceline
#SBATCH --time=30
# An interrupted shard still writes what it found, so ask for the signal ahead of the time limit.
#SBATCH --signal=B:INT@60
set -euo pipefail
parts=$1
shift
"$FENCELINE" fuzz "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "${SLURM_CPUS_ON_NODE:-1}" \
  --json -o "$parts/$SLURM_ARRAY_TASK_ID.json" &
shard=$!
trap 'kill -TERM "$shard"' INT TERM
# The verdict is the merge's to give. A task fails only if it leaves no shard.
wait "$shard" || wait || true
[[ -s $parts/$SLURM_ARRAY_TASK_ID.json ]]
