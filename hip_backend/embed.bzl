"""Puts a built file inside a program, which then needs no runfiles and can be copied anywhere."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def embed(name, file, **kwargs):
    """A library that defines the bytes `fenceline_NAME` and their end, `fenceline_NAME_end`.

    Args:
      name: the target, and part of the symbols.
      file: the label of one file.
      **kwargs: for both rules, such as `tags`.
    """
    lines = [
        '.section .note.GNU-stack,"",@progbits',
        ".section .rodata",
        ".balign 4096",
        ".globl fenceline_{0}, fenceline_{0}_end",
        "fenceline_{0}:",
        '.incbin "{1}"',
        "fenceline_{0}_end:",
    ]
    native.genrule(
        name = name + "_source",
        srcs = [file],
        outs = [name + ".S"],
        # The checksum makes the source change with the file, since Bazel does not see through .incbin.
        cmd = "cat >$@ <<END\n// $$(cksum <$<)\n" + "\n".join(lines).format(name, "$<") + "\nEND",
        **kwargs
    )
    cc_library(name = name, srcs = [name + ".S"], additional_compiler_inputs = [file], alwayslink = True, **kwargs)
