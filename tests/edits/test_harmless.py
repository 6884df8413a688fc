"""Builds whose code differs for reasons other than the edit. `fix` has to keep a harmless edit on them."""

import os

import pytest
from edits.projects import fix, project, text
from support import need, write, write_database

HIP = "-x hip -nogpuinc -nogpulib"
KERNEL = """\
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
namespace { __attribute__((global)) void k(int* p) { *p = 1;; } }
void* address() { return reinterpret_cast<void*>(k); }
"""


@pytest.mark.parametrize(
    "options",
    ["--offload-arch=gfx90a -fgpu-rdc", "--offload-arch=gfx90a --offload-arch=amdgcnspirv"],
    ids=["rdc", "spirv"],
)
def test_gpu_options(options):
    project(f"{HIP} {options} -Wextra-semi-stmt", {"a.cpp": KERNEL}, "clang++-22")
    assert fix()["left"] == []
    assert text("a.cpp") == KERNEL.replace(";;", ";")


def test_hipcc_with_two_targets_from_the_environment(monkeypatch):
    monkeypatch.setenv("HCC_AMDGPU_TARGET", "gfx90a,gfx1030")
    source = """\
__attribute__((device)) int both(long n, int unused) { return n; }
#ifdef __gfx1030__
__attribute__((device)) int one(double d) { return (int)d; }
#endif
"""
    project("-nogpuinc -nogpulib -Wextra -Wconversion -Wold-style-cast", {"a.cpp": source}, "hipcc")
    result = fix("--flag", "-Wunused-parameter", "--flag", "-Wconversion", "--flag", "-Wold-style-cast")
    assert result["left"] == []
    fixed = source.replace("unused", "/*unused*/").replace("return n", "return static_cast<int>(n)")
    assert text("a.cpp") == fixed.replace("(int)d", "static_cast<int>(d)")


@pytest.mark.parametrize(
    "options",
    ["-O2 -flto=thin -fwhole-program-vtables", "--target=x86_64-apple-macos11 -arch x86_64 -arch arm64"],
    ids=["whole-program-vtables", "several -arch"],
)
def test_clang_options(options):
    source = (
        "namespace { int one() { return 1; } }\nstruct S { int f() { return one(); }; };\nint a = S().f();\n"
    )
    project(f"-Wextra-semi {options}", {"a.cpp": source}, "clang++-19")
    assert fix()["left"] == []
    assert text("a.cpp") == source.replace("}; };", "} };")


@pytest.mark.parametrize("command", ["gcc -fverbose-asm", "aarch64-linux-gnu-gcc"])
def test_gcc_with_comments_in_its_assembly(command):
    compiler, *options = command.split()
    source = "struct p { int a; };\nstruct q { struct p p; int b; } v = { 1, 2 };\n"
    write("a.c", source + 'void a(void) { __asm__ volatile("nop"); }\n')
    write_database([need(compiler), *options, "-Wall", "-c", os.path.abspath("a.c")])
    assert fix()["left"] == []
    assert "{ {1}, 2 }" in text("a.c")


def test_an_assert_in_a_header_that_is_found_through_a_dot():
    write("lib/h.h", "#include <assert.h>\ninline int half(int n) { assert(n > 0); return n / 2; }\n")
    write("lib/a.cpp", '#include "lib/h.h"\nint use(int n) { return half(n); };\n')
    options = [f"-I{os.getcwd()}/.", "-Wc++98-compat-extra-semi", "-c", os.path.abspath("lib/a.cpp")]
    write_database([need("clang++-19"), *options])
    assert fix()["files"] == ["lib/a.cpp"]
