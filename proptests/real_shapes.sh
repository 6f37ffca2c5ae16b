#!/usr/bin/env bash
# Prints the table that real_shapes.h declares, from the DOT files of examples/graphs.
set -euo pipefail
echo '#include "proptests/real_shapes.h"'
echo 'namespace fenceline { using enum DotLine::Is; constexpr DotLine kLines[] = {'
sed -nE -e 's/^digraph .*/{kGraph},/p' \
  -e 's/^ *n[0-9]+ \[.*cost_us=([0-9.]+).*/{kNode, \1},/p' \
  -e 's/^ *n([0-9]+) -> n([0-9]+).*/{kEdge, 0, {\1, \2}},/p' "$@"
echo '}; const std::span<const DotLine> kModelGraphLines = kLines; }'
