#!/usr/bin/env bash
# test_my_runtime.sh RUNTIME OUT [FUZZ OPTION...]
# Tests your own build of the HIP runtime, with no GPU. RUNTIME is a libamdhip64.so or a ROCm install. Each failure is
# kept under OUT, with a standalone HIP program for the bug report.
set -euo pipefail
runtime=$1 out=$2
shift 2
exec "${FENCELINE:-fenceline}" fuzz --policy hip --runtime "$runtime" --out "$out" "$@"
