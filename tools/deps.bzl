"""Gives Bazel the compiler and libraries of the pinned environment, so that it downloads nothing."""

# Link flags only: the pinned compiler already searches the prefix for headers.
_LIBRARIES = {
    "benchmark": ["-lbenchmark"],
    "benchmark_main": ["-lbenchmark_main", "-lbenchmark"],
    "boost": [],
    "boost_json": ["-lboost_json"],
    "cgraph": ["-lcgraph"],
    "cli11": [],
    "fmt": ["-lfmt"],
    "gtest": ["-lgtest_main", "-lgmock", "-lgtest"],
    "hsa_headers": [],
    "libdw": ["-ldw"],
    "png": ["-lpng"],
    "rapidcheck": ["-lrapidcheck"],
    "simdjson": ["-lsimdjson"],
}

_TOOLCHAIN = """
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

cc_toolchain_config(
    name = "config",
    abi_libc_version = "",
    abi_version = "",
    compiler = "gcc",
    cpu = "k8",
    # Not the whole prefix: Bazel's output root is in it, and changes to headers under these are not tracked.
    cxx_builtin_include_directories = ["%PREFIX%/" + path for path in ["include", "lib/gcc", "x86_64-conda-linux-gnu"]],
    cxx_flags = ["-std=c++23", "-march=x86-64-v2"],
    dbg_compile_flags = ["-g"],
    host_system_name = "",
    link_flags = ["-pthread", "-Wl,--as-needed", "-Wl,--enable-new-dtags"],
    link_libs = ["-lstdc++", "-lm", "-ldl"],
    opt_compile_flags = ["-O2", "-DNDEBUG"],
    target_libc = "",
    target_system_name = "",
    tool_paths = {
        tool: "%PREFIX%/bin/x86_64-conda-linux-gnu-" + tool
        for tool in ["ar", "cpp", "gcc", "gcov", "ld", "llvm-cov", "nm", "objcopy", "objdump", "strip"]
    },
    toolchain_identifier = "conda",
)

filegroup(name = "none")

cc_toolchain(
    name = "cc",
    all_files = ":none",
    compiler_files = ":none",
    dwp_files = ":none",
    linker_files = ":none",
    objcopy_files = ":none",
    strip_files = ":none",
    toolchain_config = ":config",
)

toolchain(name = "toolchain", toolchain = ":cc", toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
"""

_HIP_ON_CUDA = """
LIBRARIES = glob(["lib/*"])

cc_library(
    name = "hip_on_cuda",
    hdrs = glob(["cuda/**", "include/**"]),
    additional_linker_inputs = LIBRARIES,
    defines = ["__HIP_PLATFORM_NVIDIA__"],
    includes = ["cuda", "include"],
    linkopts = ["$(location %s)" % library for library in LIBRARIES] + ["-Wl,-rpath,%CUDA_LIBRARIES%", "-lrt"],
    visibility = ["//visibility:public"],
)
"""

def _generated_impl(ctx):
    prefix = ctx.getenv("FENCELINE_PREFIX") or fail("FENCELINE_PREFIX is not set: run ./bazelw instead of bazel")
    for path, text in ctx.attr.files.items():
        ctx.file(path, text.replace("%PREFIX%", prefix))

_generated = repository_rule(_generated_impl, attrs = {"files": attr.string_dict()})

def _hip_on_cuda_impl(ctx):
    cuda = ctx.getenv("CUDA_PATH") or "/usr/local/cuda"
    hip = ctx.getenv("HIP_PATH") or "/usr"

    # NVIDIA's installer says lib64, and conda lib.
    libraries = cuda + ("/lib64" if ctx.path(cuda + "/lib64").exists else "/lib")

    # Copies, not links. The sandbox hides a link's target under /tmp. And GCC names a system header by its real path
    # where that is shorter, which Bazel takes for an undeclared input.
    for source, copy in {
        cuda + "/include": "cuda",
        hip + "/include/hip": "include/hip",
        libraries + "/libcudart_static.a": "lib/libcudart_static.a",
        libraries + "/stubs/libcuda.so": "lib/libcuda.so",
        libraries + "/stubs/libnvrtc.so": "lib/libnvrtc.so",
    }.items():
        ctx.execute(["mkdir", "-p", ctx.path(copy).dirname])
        result = ctx.execute(["cp", "-RLT", "--no-preserve=mode", source, copy])
        if result.return_code != 0:
            fail("--config=nvidia needs %s: set CUDA_PATH and HIP_PATH as docs/gpu.md says\n%s" % (source, result.stderr))
    if not ctx.path("include/hip/nvidia_detail").exists:
        fail("--config=nvidia needs %s/include/hip/nvidia_detail: set HIP_PATH as docs/gpu.md says" % hip)
    ctx.file("BUILD", _HIP_ON_CUDA.replace("%CUDA_LIBRARIES%", libraries))

_hip_on_cuda = repository_rule(_hip_on_cuda_impl, local = True)

def _native_aliases(rules):
    return "\n".join(["{0} = native.{0}".format(rule) for rule in rules])

# buildifier: disable=unnamed-macro
def fenceline_workspace():
    """Declares `@deps`, the C++ toolchain, and stand-ins for the rule sets that Bazel would download."""
    library = 'cc_library(name = %r, linkopts = %r, visibility = ["//visibility:public"])'
    _generated(name = "deps", files = {
        "BUILD": "\n".join([library % entry for entry in _LIBRARIES.items()]),
        "prefix.bzl": 'PREFIX = "%PREFIX%"',
    })
    _generated(name = "conda_cc", files = {"BUILD": _TOOLCHAIN})
    native.register_toolchains("@conda_cc//:toolchain")

    # Looked at only under --config=nvidia.
    _hip_on_cuda(name = "hip_on_cuda")

    _generated(name = "rules_cc", files = {
        "cc/BUILD": "",
        "cc/defs.bzl": _native_aliases(["cc_binary", "cc_library", "cc_test"]),
    })
    _generated(name = "rules_python", files = {
        "python/BUILD": "",
        "python/defs.bzl": _native_aliases(["py_binary", "py_test"]),
    })
    _generated(name = "bazel_skylib", files = {"BUILD": "", "bzl_library.bzl": "def bzl_library(**_): pass"})
