#!/usr/bin/env bash
# Solves environment.yml and rewrites environment.lock.txt.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create -qy -p "$scratch/env" -f environment.yml
micromamba list -p "$scratch/env" --export | grep '=' | LC_ALL=C sort >"$scratch/lock"
mv "$scratch/lock" environment.lock.txt
