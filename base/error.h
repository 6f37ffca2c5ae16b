// The two ways in which a job ends without a verdict.
#pragma once

#include <stdexcept>

namespace fenceline {

// Bad usage or input (exit status 2). The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The question is fair but cannot be answered here: no runtime, no device, or a run that cannot be judged
// (exit status 3). Never to be taken for "ok".
class Undecided : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fenceline
