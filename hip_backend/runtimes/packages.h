// Unpacks a ROCm release into a new folder, through the package clients and mirrors that the machine is set up with.
#pragma once

#include <filesystem>
#include <string>

namespace fenceline {

void unpack_from_conda(const std::string& version, const std::filesystem::path& folder);

// With its headers, and all that it depends on down to the C library. Needs no privileges.
void unpack_from_debian(const std::string& version, const std::filesystem::path& folder);

}  // namespace fenceline
