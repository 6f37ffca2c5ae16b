sh_binary(
    name = "lint",
    srcs = ["lint.sh"],
)
