load("@deps//:prefix.bzl", "PREFIX")
load("//tools:cc.bzl", "binary", "library", "unit_test")

library(
    name = "broken_schedulers",
    visibility = ["//bench/jobs:__pkg__"],
    deps = [
        "//model:owed",
        "//model:policy",
        "//proptests:judge",
        "//proptests:symptom",
        "//sched:levels",
        "//sched:segments",
        "//workflows/fuzz",
        "//workflows/policies:trial",
    ],
)

unit_test(
    name = "fuzz_test",
    deps = [
        ":broken_schedulers",
        "//model:notation",
        "//proptests:differential",
        "//proptests:judge",
        "//proptests:property",
        "//proptests:shrink",
        "//proptests:symptom",
        "//workflows/fuzz",
        "@deps//:rapidcheck",
    ],
)

binary(
    name = "flawed_scheduler",
    srcs = ["flawed_scheduler.cc"],
    deps = [
        ":broken_schedulers",
        "//formats/json",
    ],
)

library(
    name = "command_test",
    testonly = True,
    data = [
        ":flawed_scheduler",
        "//:fenceline",
        "//examples/exec:scheduler",
    ],
    deps = [
        ":broken_schedulers",
        "//formats/json",
        "@deps//:fmt",
        "@deps//:gtest",
    ],
)

unit_test(
    name = "commands_test",
    size = "medium",
    srcs = [
        "file_commands_test.cc",
        "fuzz_command_test.cc",
        "gate_command_test.cc",
    ],
    deps = [":command_test"],
)

unit_test(
    name = "verdicts_test",
    size = "medium",
    srcs = [
        "gate_fairness_test.cc",
        "one_verdict_test.cc",
    ],
    data = glob(["testdata/0.1.0/*"]),
    deps = [
        ":command_test",
        "//formats/json",
        "//model:checker",
        "//proptests:judge",
        "@deps//:fmt",
    ],
)

unit_test(
    name = "runtime_command_test",
    size = "large",
    srcs = [
        "own_build_command_test.cc",
        "runtime_command_test.cc",
        "visibility_command_test.cc",
    ],
    data = [
        "hip_headers.h",
        "//examples/gate:rocm_upgrade.sh",
        "//examples/graphs:models",
        "//examples/runtime:test_my_runtime.sh",
        "//hip_backend/api:headers_check",
        "//hip_backend/virtual_gpu:libhsa-runtime64.so",
        "//proptests/suites/hip:libflawed.so",
        "//proptests/suites/hip:libnewer.so",
        "//proptests/suites/hip:libsanitized.so",
        "//sched/testdata:rocm-recorded.jsonl",
    ],
    env = {"COMPILER": PREFIX + "/bin/x86_64-conda-linux-gnu-g++"},
    env_inherit = ["CUDA_PATH"],
    # It uses the fetched runtimes if they are there, which Bazel cannot see.
    tags = ["external"],
    deps = [
        ":command_test",
        "//formats/exporters:hip_program",
        "//model:checker",
        "//model:notation",
        "//proptests/suites/hip:each_runtime",
        "@deps//:fmt",
    ],
)

binary(
    name = "libhanging.so",
    testonly = True,
    srcs = ["hanging_runtime.cc"],
    linkopts = ["-Wl,--no-as-needed,-lamdhip64"],
    linkshared = True,
)

unit_test(
    name = "process_command_test",
    size = "medium",
    data = [":libhanging.so"],
    deps = [
        ":command_test",
        "//base:process",
        "//hip_backend",
        "//model:notation",
        "@deps//:fmt",
    ],
)
