load("//tools:cc.bzl", "library")

library(
    name = "exec_policy",
    deps = [
        "//base:process",
        "//base:text",
        "//formats/json",
        "//model:policy",
        "@deps//:fmt",
    ],
)

library(
    name = "policies",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":exec_policy",
        ":traits",
        ":trial",
        "//base:text",
        "//formats/json",
        "//hip_backend",
        "//model:backend",
        "//model:policy",
        "//proptests:differential",
        "//proptests:judge",
        "//sched:policies",
        "@deps//:fmt",
    ],
)

library(
    name = "traits",
    deps = [
        "//proptests:feature_set",
        "//sched:policies",
    ],
)

library(
    name = "trial",
    srcs = [],
    visibility = ["//:jobs_and_above"],
    deps = [
        "//model:checker",
        "//proptests:generators",
        "//proptests:shrink",
        "//proptests:symptom",
    ],
)
