#pragma once

namespace fenceline::hip {

// A crash, or the alarm that ends a hang, first prints the stack, in the form of debugging/conventions.h. The process
// then dies of the same signal. A sanitizer's own handler is left in place.
void print_stack_on_fatal_signals();

}  // namespace fenceline::hip
