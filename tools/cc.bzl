"""The C++ rules with this project's warnings and naming conventions."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

_WARNINGS = ["-Wall", "-Wextra", "-Wshadow=local", "-Wno-missing-field-initializers", "-Werror"]

def library(name, srcs = None, hdrs = None, copts = [], **kwargs):
    """A library of NAME.h and NAME.cc, unless `srcs` or `hdrs` say otherwise."""
    cc_library(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        hdrs = [name + ".h"] if hdrs == None else hdrs,
        copts = _WARNINGS + copts,
        **kwargs
    )

def binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = _WARNINGS + copts, **kwargs)

def unit_test(name, srcs = None, deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest program of NAME.cc, unless `srcs` says otherwise."""
    cc_test(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        deps = deps + ["@deps//:gtest"],
        copts = _WARNINGS + copts,
        size = size,
        **kwargs
    )
