sh_binary(
    name = "lint",
    srcs = ["lint.sh"],
)

exports_files(["release.sh"])
