load("//tools:cc.bzl", "library", "unit_test")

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
        "//hip_backend:cycles_queue",
        "//hip_backend:launch_rules",
        "@deps//:rapidcheck",
    ],
)
