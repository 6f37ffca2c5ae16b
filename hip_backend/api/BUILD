load("@deps//:prefix.bzl", "PREFIX")
load("//hip_backend:embed.bzl", "embed")
load("//tools:cc.bzl", "library")

package(default_visibility = ["//hip_backend:__subpackages__"])

library(
    name = "declarations",
    srcs = [],
    hdrs = [
        "functions.h",
        "types.h",
    ],
)

# From Vega to CDNA 4 and RDNA 4.
AMD_GPUS = ("900 902 904 906 908 909 90a 90c 942 950 1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 " +
            "1100 1101 1102 1103 1150 1151 1152 1153 1200 1201").split(" ")

# A bundle of code objects, from which a runtime picks its device's. Compiling at run time would take libhiprtc, which
# many installs and builds lack. Code object version 4 is the newest that every supported runtime reads.
genrule(
    name = "amd_stamp_kernel_bundle",
    srcs = ["stamp_kernel.hip"],
    outs = ["stamp_kernel.hipfb"],
    cmd = PREFIX + "/bin/clang-22 --no-default-config -x hip --offload-device-only --no-offload-new-driver " +
          "-nogpuinc -nogpulib -mcode-object-version=4 -fuse-cuid=none -O2 $< -o $@ --offload-arch=" +
          ",".join(["gfx" + gpu for gpu in AMD_GPUS]),
)

embed(
    name = "amd_stamp_kernel",
    file = ":amd_stamp_kernel_bundle",
)

embed(
    name = "stamp_kernel_text",
    file = "stamp_kernel.hip",
)

library(
    name = "amd",
    hdrs = ["api.h"],
    deps = [
        ":amd_stamp_kernel",
        ":declarations",
        "//base:error",
    ],
)

library(
    name = "nvidia",
    hdrs = [
        "api.h",
        "nvidia_headers.h",
    ],
    tags = ["manual"],
    deps = [
        ":declarations",
        ":stamp_kernel_text",
        "//base:error",
        "@hip_on_cuda",
    ],
)

filegroup(
    name = "headers_check",
    srcs = [
        "functions.h",
        "headers_check.cc",
        "types.h",
    ],
    visibility = ["//proptests/suites:__subpackages__"],
)
