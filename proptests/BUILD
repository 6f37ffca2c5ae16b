load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//visibility:public"])

genrule(
    name = "model_graph_lines",
    srcs = ["//examples/graphs:models"],
    outs = ["model_graph_lines.cc"],
    cmd = "$(location real_shapes.sh) $(SRCS) >$@",
    tools = ["real_shapes.sh"],
    visibility = ["//visibility:private"],
)

library(
    name = "shapes",
    srcs = [
        "real_shapes.cc",
        "shapes.cc",
        ":model_graph_lines",
    ],
    hdrs = [
        "real_shapes.h",
        "shapes.h",
    ],
    deps = [
        "//model:graph",
        "//model:random",
    ],
)

library(
    name = "feature_set",
    deps = [
        "//model:graph",
        "//model:lifetimes",
        "//model:owed",
        "@deps//:fmt",
    ],
)

library(
    name = "all_dags",
    deps = [":shapes"],
)

library(
    name = "generators",
    deps = [
        ":all_dags",
        ":feature_set",
        ":shapes",
        "//model:graph",
        "//model:random",
    ],
)

library(
    name = "schedules",
    deps = [
        ":feature_set",
        ":generators",
        "//model:owed",
        "//model:random",
        "//model:schedule",
    ],
)

library(
    name = "shrink",
    deps = [
        ":feature_set",
        "//model:graph",
        "//model:owed",
        "//model:random",
    ],
)

unit_test(
    name = "generators_test",
    deps = [
        ":generators",
        ":schedules",
        ":shapes",
        ":shrink",
        "//model:notation",
    ],
)

library(
    name = "rapidcheck",
    deps = [
        ":generators",
        ":schedules",
        ":shrink",
        "//model:notation",
        "@deps//:rapidcheck",
    ],
)

library(
    name = "judge",
    deps = [
        ":generators",
        "//base:invariant",
        "//model:backend",
        "//model:checker",
        "//model:lifetimes",
        "//model:owed",
        "//model:policy",
        "@deps//:fmt",
    ],
)

library(
    name = "differential",
    deps = [
        ":judge",
        "//model:policy",
        "@deps//:fmt",
    ],
)

library(
    name = "symptom",
    deps = ["//model:finding"],
)

library(
    name = "property",
    deps = [
        ":generators",
        ":judge",
        ":rapidcheck",
        "//model:notation",
        "//model:policy",
        "@deps//:rapidcheck",
    ],
)
