load("//tools:cc.bzl", "binary")

# The spin_ rows need Debian's spin and gcc.
binary(
    name = "formats_benchmark",
    srcs = ["formats_benchmark.cc"],
    data = ["//:fenceline"],
    deps = [
        "//formats:read",
        "//formats/dot",
        "//formats/exporters:promela",
        "//formats/json",
        "//model:checker",
        "//proptests:generators",
        "//proptests:schedules",
        "//proptests/suites/formats:shell",
        "//proptests/suites/sched:reference",
        "//sched:segmented",
        "@deps//:benchmark",
        "@deps//:fmt",
    ],
)
