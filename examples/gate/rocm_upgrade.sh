#!/usr/bin/env bash
# rocm_upgrade.sh OLD NEW [GATE OPTION...]
# Would an upgrade of the HIP runtime have passed the gate? Each is a version or a path. From 6.4.3 to 7.2.4 it fails,
# because side streams no longer wait for earlier work. Get both with `fenceline runtimes fetch VERSION`.
set -euo pipefail
old=$1 new=$2
shift 2
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
gate=("${FENCELINE:-fenceline}" gate --policy hip --baseline "$folder/baseline.json" "$@")

"${gate[@]}" --runtime "$old" --update
"${gate[@]}" --runtime "$new"
