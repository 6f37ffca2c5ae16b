// A schedule as a Promela model, so that Spin can judge it with none of our checker's reasoning.
//
// Each stream is a process, and each op a guarded step. A run asserts, as it starts, that what is owed before it has
// finished. Once nothing can move, the model asserts that every stream is done and that every node ran once.
#pragma once

#include <string>

#include "model/schedule.h"

namespace fenceline {

// One launch. Lifetime faults are the graph's own and do not depend on timing, so they are not in the model. Throws
// InputError for a schedule past the limits of formats/limits.h.
std::string to_promela(const Schedule& schedule);

}  // namespace fenceline
