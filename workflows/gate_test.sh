#!/usr/bin/env bash
# Runs the command line of a fenceline_gate target, in the terms of Bazel's test protocol.
# Its paths are in the runfiles, whose links lead an update to the source file.
set -euo pipefail

options=()
if [[ -n ${TEST_TOTAL_SHARDS:-} ]]; then
  touch "$TEST_SHARD_STATUS_FILE"
  options+=(--shard "$TEST_SHARD_INDEX/$TEST_TOTAL_SHARDS")
fi
if [[ -n ${XML_OUTPUT_FILE:-} ]]; then
  options+=(--junit "$XML_OUTPUT_FILE" --html "$TEST_UNDECLARED_OUTPUTS_DIR/gate.html")
fi
exec "$@" "${options[@]}"
