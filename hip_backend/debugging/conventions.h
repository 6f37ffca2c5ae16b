// What the worker and its client agree on, so that a failure of the runtime can be debugged.
#pragma once

#include <string_view>

namespace fenceline::hip {

// As it dies, the worker writes a line to standard error for each frame, innermost first:
//
//     frame of the runtime: 1a2b3c hipGraphLaunch /opt/rocm/lib/libamdhip64.so.7
//
// That is the offset in the library, the exported symbol or "-", and the library. The client looks up the rest, since a
// process that has crashed cannot be trusted to read debug information.
inline constexpr std::string_view kFrameMarker = "frame of the runtime: ";

// Where the worker usually finds its own program and the virtual GPU. A debugger would look there in its own process,
// so under one they are in a folder, beside a file with the request.
inline constexpr const char* kWorkerDescriptor = "/proc/self/fd/3";
inline constexpr const char* kVirtualGpuDescriptor = "/proc/self/fd/4";
inline constexpr const char* kVirtualGpuFile = "libvirtual-gpu.so";
inline constexpr const char* kRequestFile = "request";

}  // namespace fenceline::hip
