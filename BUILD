load("//tools:cc.bzl", "binary")

binary(
    name = "fenceline",
    visibility = ["//visibility:public"],
    deps = ["//cli:main"],
)

sh_binary(
    name = "release",
    srcs = ["//tools:release.sh"],
    args = ["$(rootpath :fenceline)"],
    data = [":fenceline"],
)

# Who may use what: each package's default_visibility names one of these groups.

package_group(
    name = "above_formats",
    packages = [
        "//",
        "//bench/...",
        "//cli/...",
        "//examples/...",
        "//formats/...",
        "//hip_backend/...",
        "//proptests/...",
        "//report/...",
        "//workflows/...",
    ],
)

# For sched, report, hip_backend and the proptests library, which may not use one another.
package_group(
    name = "jobs_and_above",
    packages = [
        "//",
        "//bench/...",
        "//cli/...",
        "//examples/...",
        "//proptests/suites/...",
        "//workflows/...",
    ],
)
