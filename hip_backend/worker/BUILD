load("@deps//:prefix.bzl", "PREFIX")
load("//hip_backend:embed.bzl", "embed")
load("//tools:cc.bzl", "binary")

package(default_visibility = ["//hip_backend:__subpackages__"])

# Code object version 4 is the newest that every supported runtime reads.
genrule(
    name = "kernels",
    srcs = ["kernels.cl"],
    outs = ["kernels.co"],
    cmd = PREFIX + "/bin/clang-22 --no-default-config -x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a " +
          "-mcode-object-version=4 -nogpulib -O2 $< -o $@",
)

embed(
    name = "virtual_kernels",
    file = ":kernels",
)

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
            ":virtual_kernels",
            "//base:error",
            "//base:invariant",
            "//hip_backend/calls",
            "//hip_backend/models:launch",
            "//hip_backend/protocol:wire",
            "//hip_backend/trace",
            "//hip_backend/virtual_gpu:control",
            "//hip_backend/api:" + platform,
        ],
    )
    for platform, tags in [
        ("amd", []),
        (
            "nvidia",
            ["manual"],
        ),
    ]
]
