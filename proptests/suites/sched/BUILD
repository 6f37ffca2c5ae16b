load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "reference",
    visibility = ["//bench:__subpackages__"],
    deps = [
        "//model:boost_graph",
        "//model:random",
        "//model/timing",
        "@deps//:boost",
    ],
)

unit_test(
    name = "properties_test",
    srcs = [
        "adaptivecpp_test.cc",
        "passes_test.cc",
        "policies_test.cc",
    ],
    env = {"RC_PARAMS": "seed=1 max_success=400"},
    deps = [
        ":reference",
        "//model:checker",
        "//model:notation",
        "//model/timing:bounds",
        "//proptests:rapidcheck",
        "//sched:levels",
        "//sched:policies",
        "//sched:prune",
        "//sched:segments",
        "//sched:streams",
        "//sched/adaptivecpp:runtime",
        "//sched/pruning:detour_search",
        "@deps//:rapidcheck",
    ],
)

unit_test(
    name = "recorded_test",
    data = [
        "//sched/testdata:acpp-pruning.jsonl",
        "//sched/testdata:rocm-recorded.jsonl",
    ],
    deps = [
        "//formats/json:reader",
        "//model:checker",
        "//sched:policies",
        "//sched:prune",
    ],
)

unit_test(
    name = "quality_test",
    size = "medium",
    data = [
        "//examples/graphs:models",
        "//sched/testdata:held_out",
    ],
    deps = [
        ":reference",
        "//formats:read",
        "//model:checker",
        "//model:notation",
        "//model/timing:bounds",
        "//proptests:generators",
        "//sched:policies",
    ],
)

unit_test(
    name = "runtimes_test",
    size = "medium",
    # What has been fetched is not among its inputs.
    tags = ["external"],
    deps = [
        "//hip_backend",
        "//model:notation",
        "//proptests:differential",
        "//proptests:generators",
        "//sched:levels",
        "//sched:policies",
        "//sched:segments",
        "//sched/rocm",
    ],
)
