// Numbers all DAGs of one size, so that a run over them can be split and any one replayed.
#pragma once

#include "proptests/shapes.h"

namespace fenceline {

// Those whose edges all lead to a higher node. Every shape is among them.
uint64_t parents_first_dag_count(uint32_t nodes);
Shape parents_first_dag_at(uint32_t nodes, uint64_t index);

// All, for up to 9 nodes. Their edges may lead to a lower node.
uint64_t dag_count(uint32_t nodes);
Shape dag_at(uint32_t nodes, uint64_t index);

}  // namespace fenceline
