package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.dot"]))

filegroup(
    name = "models",
    srcs = glob(["*.dot"]),
)
