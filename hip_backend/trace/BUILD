load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "packet_nodes",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":trace",
        "//base:error",
        "//hip_backend/calls:node_kernel",
        "//model:graph",
        "@deps//:boost",
    ],
)

library(
    name = "packet_schedule",
    deps = [
        ":packet_nodes",
        "//base:error",
        "//base:invariant",
        "//model:schedule",
    ],
)

library(
    name = "trace",
    srcs = [],
    visibility = ["//hip_backend:__subpackages__"],
    deps = ["@deps//:boost"],
)

library(
    name = "trace_file",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":trace",
        "//base:file",
        "//formats/json:reader",
        "//formats/json:writer",
        "@deps//:fmt",
    ],
)

library(
    name = "traced_graph",
    visibility = ["//hip_backend:__subpackages__"],
    deps = ["//model:graph"],
)

library(
    name = "traced_plan",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":packet_schedule",
        ":trace",
        ":traced_graph",
        "//base:invariant",
        "//model:policy",
        "@deps//:fmt",
    ],
)

unit_test(
    name = "traced_plan_test",
    data = glob(["testdata/*.json"]),
    deps = [
        ":packet_nodes",
        ":trace_file",
        ":traced_plan",
        "//model:checker",
        "//model:notation",
    ],
)
