#!/usr/bin/env bash
# submit.sh SHARDS FOLDER [FUZZ OPTION...]
# Runs one `fenceline fuzz` as a Slurm job array, merges the shards into FOLDER/result.json and exits as fuzz would.
# FOLDER and the program must be on storage that the nodes share.
set -euo pipefail
shards=$1 folder=$2
shift 2
export FENCELINE=${FENCELINE:-fenceline}
mkdir -p "$folder"
# A folder of its own, so that a task that dies cannot leave an earlier run's shard to be merged.
parts=$(mktemp -d "$folder/shards.XXXXXX")

sbatch --wait --array="0-$((shards - 1))" --output="$parts/%a.log" "$(dirname "$0")/fuzz_shard.sbatch" "$parts" "$@" || {
  echo "some tasks did not finish: see $parts" >&2
  exit 3
}
"$FENCELINE" fuzz "$@" --json -o "$folder/result.json" --merge "$parts"/*.json
