load("//tools:cc.bzl", "binary")

binary(
    name = "trials",
    srcs = ["trials.cc"],
    deps = [
        "//formats:read",
        "//hip_backend",
        "//model:bounds",
        "//model:notation",
        "//proptests:generators",
        "//sched:policies",
        "//sched:prune",
    ],
)
