load("@deps//:prefix.bzl", "PREFIX")
load("//hip_backend:embed.bzl", "embed")
load("//tools:cc.bzl", "binary")

package(default_visibility = ["//hip_backend:__subpackages__"])

# One for each of virtual_gpu/architectures.h.
ARCHITECTURES = [
    "gfx90a",
    "gfx942",
    "gfx1100",
]

# Code object version 4 is the newest that every supported runtime reads.
[
    genrule(
        name = "compile_for_" + architecture,
        srcs = ["kernels.cl"],
        outs = [architecture + ".co"],
        cmd = PREFIX + "/bin/clang-22 --no-default-config -x cl -target amdgcn-amd-amdhsa -mcpu=" + architecture +
              " -mcode-object-version=4 -nogpulib -O2 $< -o $@",
    )
    for architecture in ARCHITECTURES
]

[
    embed(
        name = architecture + "_kernels",
        file = architecture + ".co",
    )
    for architecture in ARCHITECTURES
]

# It carries its own C++ library, so that a runtime loads whichever that was built for.
[
    binary(
        name = platform,
        srcs = glob([
            "*.cc",
            "*.h",
        ]),
        linkopts = [
            "-l:libstdc++.a",
            "-Wl,--exclude-libs,ALL,--gc-sections,--strip-debug",
        ],
        tags = tags,
        deps = [
            "//base:error",
            "//base:invariant",
            "//hip_backend/calls",
            "//hip_backend/debugging:conventions",
            "//hip_backend/models:launch",
            "//hip_backend/protocol:wire",
            "//hip_backend/trace",
            "//hip_backend/virtual_gpu:architectures",
            "//hip_backend/virtual_gpu:control",
            "//hip_backend/api:" + platform,
        ] + [":%s_kernels" % architecture for architecture in ARCHITECTURES],
    )
    for platform, tags in [
        ("amd", []),
        (
            "nvidia",
            ["manual"],
        ),
    ]
]
