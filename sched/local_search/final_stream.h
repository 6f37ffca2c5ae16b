// A launch ends on the launch stream. A search that sees one stretch at a time may leave the last nodes on another,
// at the cost of a signal, though some earlier join could have changed streams for less.
#pragma once

#include "sched/local_search/rehearsal.h"

namespace fenceline::local_search {

// Takes a whole rehearsal. Tries, from each of the last few nodes that wait, swapping the launch stream with the one
// that ends last, and leaves the best rehearsed.
void end_on_launch_stream(Rehearsal& rehearsal);

}  // namespace fenceline::local_search
