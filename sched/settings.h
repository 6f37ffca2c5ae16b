// Reads the environment variables of a modelled runtime from PolicyOptions::settings.
#pragma once

#include <string_view>

#include "model/policy.h"

namespace fenceline {

// Throws InputError if the value is not a whole number.
uint32_t number_setting(const PolicyOptions& options, std::string_view name, uint32_t otherwise);

}  // namespace fenceline
