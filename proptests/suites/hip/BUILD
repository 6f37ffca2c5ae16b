load("@deps//:prefix.bzl", "PREFIX")
load("//tools:cc.bzl", "binary", "library", "unit_test")

library(
    name = "each_runtime",
    testonly = True,
    srcs = [],
    visibility = ["//proptests/suites:__subpackages__"],
    deps = ["//hip_backend"],
)

unit_test(
    name = "launch_test",
    env = {"RC_PARAMS": "seed=1 max_success=1000"},
    tags = ["external"],
    deps = [
        ":each_runtime",
        "//hip_backend",
        "//hip_backend/models:cycles_queue",
        "//hip_backend/models:launch_rules",
        "//hip_backend/protocol:worker_client",
        "//model:checker",
        "//model:random",
        "@deps//:boost",
        "@deps//:fmt",
        "@deps//:rapidcheck",
    ],
)

[
    binary(
        name = name,
        testonly = True,
        srcs = ["flawed_runtime.cc"],
        copts = ["-g1"] + options,
        linkopts = ["-Wl,--no-as-needed,-lamdhip64"] + options,
        linkshared = True,
        visibility = ["//proptests/suites:__subpackages__"],
    )
    for name, options in [
        ("libflawed.so", []),
        (
            "libnewer.so",
            ["-DNEEDS_NEWER_HSA"],
        ),
        (
            "libsanitized.so",
            ["-fsanitize=address"],
        ),
    ]
]

unit_test(
    name = "virtual_gpu_test",
    size = "medium",
    data = [
        ":libflawed.so",
        ":libnewer.so",
        "//hip_backend/api:headers_check",
    ],
    env = {
        "COMPILER": PREFIX + "/bin/x86_64-conda-linux-gnu-g++",
        "RC_PARAMS": "seed=1 max_success=500",
    },
    tags = ["external"],
    deps = [
        ":each_runtime",
        "//base:process",
        "//model:notation",
        "//proptests:generators",
        "//proptests:judge",
        "//proptests:rapidcheck",
        "//sched:prune",
        "//sched:segmented",
        "@deps//:rapidcheck",
    ],
)

unit_test(
    name = "conformance_test",
    size = "medium",
    # It uses a GPU if there is one.
    tags = [
        "external",
        "local",
    ],
    deps = [
        "//hip_backend",
        "//hip_backend/gpu:calibration",
        "//hip_backend/gpu:gpu_judges",
        "//model:checker",
        "//model:notation",
        "//model/timing:timeline",
        "//proptests:generators",
        "//proptests:schedules",
        "//sched:segmented",
    ],
)
