// Unpacks a ROCm release into a new folder, through the package clients and mirrors that the machine is set up with.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace fenceline {

void unpack_from_conda(const std::string& version, const std::filesystem::path& folder);

inline constexpr std::array<std::string_view, 2> kDebianSuites = {"sid", "experimental"};

// The release of the HIP runtime that one of those suites has today. It makes the folder `scratch`, and removes it.
std::string version_in_debian(const std::string& suite, const std::filesystem::path& scratch);

// With its headers, and all that it depends on down to the C library. Needs no privileges.
void unpack_from_debian(const std::string& version, const std::filesystem::path& folder);

}  // namespace fenceline
