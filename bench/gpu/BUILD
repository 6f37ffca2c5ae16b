load("//tools:cc.bzl", "binary")

binary(
    name = "trials",
    srcs = ["trials.cc"],
    deps = [
        "//formats:read",
        "//formats/json",
        "//hip_backend/gpu:gpu_judges",
        "//model:checker",
        "//model:notation",
        "//model/timing:bounds",
        "//proptests:generators",
        "//sched:policies",
        "//sched:prune",
        "@deps//:fmt",
    ],
)
