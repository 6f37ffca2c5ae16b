load("//tools:cc.bzl", "library")

library(
    name = "detour_search",
    visibility = ["//:jobs_and_above"],
    deps = ["//model:segments"],
)

library(
    name = "reduction",
    visibility = ["//sched:__subpackages__"],
    deps = [
        ":detour_search",
        "//model:graph",
    ],
)

library(
    name = "requirements",
    visibility = ["//sched:__subpackages__"],
    deps = ["//model:graph"],
)
