load("//tools:cc.bzl", "binary")

binary(
    name = "scheduler",
    srcs = ["scheduler.cc"],
    visibility = ["//:jobs_and_above"],
    deps = ["@deps//:simdjson"],
)
