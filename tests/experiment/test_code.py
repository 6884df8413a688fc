"""The comparison of generated code, on real compilers."""

import os

import pytest
from experiment.experiments import (
    BARE_HIP,
    DEVICE,
    KERNEL_LAUNCH,
    compare_edits,
    configure,
    edited,
    experiment_on,
)
from support import write

from warnbudget.compile.code import generate, output
from warnbudget.compile.code.demangle import demangled
from warnbudget.experiment.difference import CodeStatus
from warnbudget.experiment.experiment import code_of

COMPILERS = ["clang++-14 -O2", "clang++-19 -g", "clang++-23 -O2 -g", "g++ -O2 -g", "g++"]
LAMBDA = (
    "template <class F> struct Box { struct Inner { F f; int n; } inner; };\n"
    "template <class F> int run(F f) { Box<F> box{{f, 1}}; return box.inner.f() + box.inner.n; }\n"
    'int g(int k) { return run([k] { return k + "%\\"a\\""[k]; }); }\n'
)
LOOP = 'int f(int *p, int n) { int s = 0; for (int i = 0; i < n; ++i) s += p[i]; asm("nop"); return s; }\n'
TWO = 'void use(const char*);\nvoid f() { use("f"); }\nvoid g() { use("g"); }\n'

HARMLESS = {
    "cast": ("int f(long n) { return n; }\n", "return n", "return static_cast<int>(n)"),
    "parameter": ("int f(int a, int b) { return a; }\n", "int b", "int /*b*/"),
    "renamed": ("int f(int a) { int b = a * 3; return b; }\n", " b", " tripled"),
    "unused_variable": ("int f(int a) { int spare; return a; }\n", "int spare;", ""),
    "unused_function": (
        'static const char* h() { return "h"; }\n' + TWO,
        'static const char* h() { return "h"; }',
        "",
    ),
    "rewrapped": (LOOP, "; ", ";\n  "),
    "lambda_in_a_name": (
        "template <class F> const char* name(F) { return __PRETTY_FUNCTION__; }\n"
        "const char* f() { return name([] {}); };\n",
        "}); };",
        "}); }",
    ),
    "lambda_moved": (LAMBDA, "int g(", "\n  int g("),
    "reordered": (
        TWO,
        'void f() { use("f"); }\nvoid g() { use("g"); }',
        'void g() { use("g"); }\nvoid f() { use("f"); }',
    ),
    "file_and_time": ("const char* f() { return __FILE__ __TIME__;; }\n", ";;", ";"),
    "override": (
        "struct A { virtual int f(); };\nstruct B : A { int f(); };\nint B::f() { return 1; }\n",
        "A { int f()",
        "A { int f() override",
    ),
}
# The last item is a symbol that must be named.
HARMFUL = {
    "constant": ("int f() { return 1; }\nint g() { return 1; }\n", "f() { return 1", "f() { return 2", "f()"),
    "string": (TWO, '"g"', '"h"', "g()"),
    "string_like_a_reference": ('const char* f() { return ", !dbg !1 .L1"; }\n', "1", "2", "f()"),
    "string_like_metadata": ('const char* f() { return "!7000"; }\n', "7", "8", "f()"),
    "string_in_a_table": ('const char* names[] = {"a", "b"};\n', '"b"', '"c"', "names"),
    "after_a_long_string": (
        f'void use(const char*, int);\nvoid f(int a) {{ use("{"%d " * 60}", 0); int b = a + 1; use("", b); }}\n',
        "a + 1",
        "a + 2",
        "f(int)",
    ),
    "float": ("double f(double x) { return x * 1.5; }\n", "1.5", "1.25", "f(double)"),
    "variable": ("int limit = 3;\n", "3", "4", "limit"),
    "alignment": ("int limit = 3;\n", "int", "alignas(64) int", "limit"),
    "layout": ("struct S { int a; int b; };\nint f(S* s) { return s->b; }\n", "int a", "long a", "f(S*)"),
    "string_like_a_type": (LAMBDA, '\\"a', '\\"b', None),
    "uncalled_inline": ("inline int f(int n) { return n + 1; }\n", "+", "-", "f(int)"),
    "uncalled_member": ("struct S { int f() { return 1; } };\n", "1", "2", "S::f()"),
    "uncalled_static": ("static int f(int n) { return n + 1; }\n", "+", "-", "f(int)"),
    "uncalled_overload": (
        "static inline int f(int n) { return 1; }\n",
        "int n) { return 1",
        "long n) { return 2",
        "f(long)",
    ),
    "removed_inline": ("inline int f() { return 1; }\n", "inline int f() { return 1; }", "", "f()"),
    "linkage": ("int f() { return 1; }\n", "int", "static int", "f()"),
    "weak": ("int f() { return 1; }\n", "int", "__attribute__((weak)) int", "f()"),
    "visibility": ("int f() { return 1; }\n", "int", '__attribute__((visibility("hidden"))) int', "f()"),
    "section": ("int f() { return 1; }\n", "int", '__attribute__((section("fast"))) int', "f()"),
    "order_in_a_section": (
        '#define T __attribute__((used, section("t"))) int\nT a = 1; T b = 2;\n',
        "T a = 1; T b = 2;",
        "T b = 2; T a = 1;",
        "(file scope)",
    ),
    "alias": (
        'extern "C" { int a() { return 1; } int b() { return 2; } int c() __attribute__((alias("a"))); }\n',
        '("a")',
        '("b")',
        "c",
    ),
    "constructor": (
        "void h();\nstatic void f() { h(); }\n",
        "static",
        "__attribute__((constructor)) static",
        "(file scope)",
    ),
    "initializer_order": ("int h();\nint a = h(); int b = h();\n", "a = h(); int b", "b = h(); int a", None),
    "inline_assembly": (LOOP, "nop", "pause", "f(int*, int)"),
    "file_assembly": ('asm(".globl x; x: .long 1");\n', "long 1", "long 2", "(file scope)"),
    "volatile_read": ("void f(volatile int* p) { int x = *p; }\n", "int x = *p;", "", "f(int volatile*)"),
    "unused_result": ("int h();\nvoid f() { int x = h(); }\n", "int x = h();", "", "f()"),
    "escaping_variable": ("void h(int*);\nvoid f() { int x = 1; h(&x); }\n", "= 1", "= 2", "f()"),
    "noexcept": ("void h();\nvoid f() { h(); }\n", "f()", "f() noexcept", "f()"),
    "caught_type": ("void h();\nvoid f() { try { h(); } catch (int) {} }\n", "(int)", "(long)", "f()"),
    "vtable": (
        "struct A { virtual int a(); virtual int b(); };\nint A::a() { return 1; }\n",
        "a(); virtual int b()",
        "a(); int b()",
        "vtable for A",
    ),
}


def names(difference):
    return set(demangled(symbol.symbol for symbol in difference.changed_symbols).values())


@pytest.mark.parametrize("command", [*COMPILERS, "clang++-22 -O1 -fsanitize=address"])
def test_harmless_edits_leave_the_code_the_same(command):
    differences = compare_edits(command, HARMLESS)
    assert {
        name: names(found) for name, found in differences.items() if found.code is not CodeStatus.SAME
    } == {}


@pytest.mark.parametrize("command", COMPILERS)
def test_every_kind_of_change_is_seen_and_named(command):
    differences = compare_edits(command, {name: case[:3] for name, case in HARMFUL.items()})
    assert [name for name, found in differences.items() if found.code is not CodeStatus.CHANGED] == []
    wanted = {name: case[3] for name, case in HARMFUL.items() if case[3]}
    assert {
        name: names(differences[name]) for name in wanted if wanted[name] not in names(differences[name])
    } == {}
    assert names(differences["constant"]) == {"f()"} and names(differences["string"]) == {"g()"}


@pytest.mark.parametrize("compiler", ["clang++-19", "g++"])
def test_jumps_that_lead_nowhere_else(compiler):
    switch = "void h(int);\nvoid f(int n) { switch (n) { case 1: h(1); break; } h(2); }\n"
    choice = "int f(bool a, bool b) { return a ? (b ? 1 : f(b, a)) : f(a, a); }\n"
    cases = {
        "default": (switch, "break; }", "break; default: break; }"),
        "do_while": (switch, "h(2);", "do { h(2); } while (0);"),
        "endless": (switch, "h(2);", "a: goto b; b: goto a;"),
        "falls_through": (switch, "h(1); break; } h(2);", "h(1); default: h(2); break; case 2:; }"),
        "phi": (choice, "a ? (b ? 1 : f(b, a))", "a ? (b ? f(b, a) : 1)"),
    }
    differences = compare_edits(compiler, cases)
    assert [name for name, found in differences.items() if not found.changed_symbols] == [
        "default",
        "do_while",
    ]


def test_what_only_steers_the_optimiser_counts():
    cases = {
        "aliasing": (
            "typedef int I;\nint f(I* p, float* q) { *q = 0; return *p; }\n",
            "int I",
            "int __attribute__((may_alias)) I",
        ),
        "layout_of_a_type_named_by_its_place": (LAMBDA, "int n;", "long n;"),
        "restrict": ("int f(int* p) { return *p; }\n", "int* p", "int* __restrict p"),
        "callee": ("int h(int);\nint f() { return h(1) + h(1); }\n", "int h", "__attribute__((const)) int h"),
        "unroll": ("void f(int* p) {\n#pragma unroll 2\nwhile (*p) --*p;\n}\n", "2", "4"),
        "overflow": ("int f(int a) { return a + 1; }\n", "a + 1", "a + 1u"),
    }
    assert {found.code for found in compare_edits("clang++-19 -O2", cases).values()} == {CodeStatus.CHANGED}


@pytest.mark.parametrize("command", ["clang-14", "clang-23 -O2", "gcc"])
def test_marking_a_parameter_as_used_in_c(command):
    cases = {"a": ("int f(int a, char b) {\n  return a;\n}\n", "  return", "  (void)b;\n  return")}
    assert compare_edits(command, cases, ".c")["a"].code is CodeStatus.SAME


@pytest.mark.parametrize("command", ["clang++-14", "clang++-22", "g++ -O2"])
def test_moved_lines_are_told_from_a_changed_number(command):
    source = (
        "void fail(int);\n#define CHECK(x) ((x) ? (void)0 : fail(__LINE__))\n#define JOIN(a, b) a##b\n"
        "#define NAME(line) JOIN(v, line)\n#if 0\n// here\n#endif\nint NAME(__LINE__);\n"
        "int f(int n) {\n  CHECK(n);\n  fail(__builtin_LINE());\n  return 12;\n}\n"
    )
    cases = {
        "moved": (source, "// here", "// here\n"),
        "up": (source, "// here\n", ""),
        "changed": (source.replace("int NAME(__LINE__);", ""), "  return 12", "\n  return 13"),
    }
    statuses = {name: found.code for name, found in compare_edits(command, cases).items()}
    assert statuses == {
        "moved": CodeStatus.LINES_MOVED,
        "up": CodeStatus.LINES_MOVED,
        "changed": CodeStatus.CHANGED,
    }


@pytest.mark.parametrize(
    "command",
    [
        "clang++-19 -O2 -flto=thin -fwhole-program-vtables",
        "clang++-19 --target=x86_64-apple-macos11 -arch x86_64 -arch arm64",
        "clang++-19 --target=x86_64-pc-windows-msvc",
        "clang++-14 -fsanitize=address,undefined",
        "clang++-23 -O1 -fsanitize=address,undefined",
        "clang++-19 -fprofile-instr-generate -fcoverage-mapping",
        "clang++-19 -g -ffile-prefix-map={top}=. -fdebug-compilation-dir=.",
        "g++ -fsanitize=address,undefined",
        "g++ -O2 -flto --coverage -fverbose-asm -frecord-gcc-switches",
        "aarch64-linux-gnu-g++ -O2",
    ],
)
def test_options_that_put_places_in_the_code(command):
    source = (
        "namespace { int one() { return 1; } int calls; }\nstruct S { virtual int f() { return one(); } };\n"
        'const char* name() { return __FILE__; }\nint a(int* p) { asm("nop"); return S().f() + *p + ++calls + 7; }\n'
    )
    cases = {"same": (source, "int ", "  int  "), "other": (source, "7", "8")}
    differences = compare_edits(command.format(top=os.getcwd()), cases)
    assert (differences["same"].code, differences["other"].code) == (CodeStatus.SAME, CodeStatus.CHANGED)
    [changed] = differences["other"].changed_symbols
    assert changed.old_place == (os.path.abspath("other.cpp"), 4, 4)


@pytest.mark.parametrize(
    ("command", "test"),
    [("clang++-19", "__has_feature(address_sanitizer)"), ("g++", "defined(__SANITIZE_ADDRESS__)")],
)
def test_a_branch_that_only_the_sanitizer_build_takes(command, test):
    cases = {"a": (f"int f() {{\n#if {test}\n  return 1;\n#endif\n  return 0;\n}}\n", "return 1", "return 2")}
    assert names(compare_edits(f"{command} -fsanitize=address", cases)["a"]) == {"f()"}


@pytest.mark.parametrize(
    "command", ["hipcc -fgpu-rdc", "clang++-23 -fgpu-rdc", "clang++-22 --offload-arch=amdgcnspirv"]
)
def test_each_gpu_target_is_compared(command):
    source = KERNEL_LAUNCH + (
        "namespace { __attribute__((global)) void k(int* p) { int spare; *p = 1;; } }\n"
        "void* address() { return reinterpret_cast<void*>(k); }\n"
        f"#ifdef __gfx1030__\n{DEVICE} int wave() {{ return 32; }}\n#endif\n"
    )
    cases = {"same": (source, "int spare; *p = 1;;", "*p = 1;"), "other": (source, "32", "64")}
    differences = compare_edits(f"{command} {BARE_HIP}", cases)
    assert (differences["same"].code, names(differences["same"])) == (CodeStatus.SAME, set())
    assert [(code.symbol, code.targets) for code in differences["other"].changed_symbols] == [
        ("_Z4wavev", ("gfx1030",))
    ]


def test_a_dot_in_the_include_path_does_not_change_file_names():
    write("lib/h.h", "inline const char* where() { return __FILE__; }\n")
    write("lib/a.cpp", '#include "lib/h.h"\nint a;;\n')
    configure(f"clang++-19 -I{os.getcwd()}/.", "lib/a.cpp")
    with experiment_on() as experiment:
        [found] = experiment.compare(edited({"lib/a.cpp": '#include "lib/h.h"\nint a;\n'}), experiment.units)
    assert found.code is CodeStatus.SAME


@pytest.mark.parametrize("command", ["clang++-19 -O2", "g++ -O2"])
def test_a_cast_leaves_the_digest_as_it_was_so_that_a_large_unit_needs_no_listing(command):
    source = "int f(long* p, int* q) { for (; *q; ++q) *q = *p; return *p; }\n"
    [found] = compare_edits(command, {"a": (source, "= *p", "= static_cast<int>(*p)")}).values()
    assert code_of(found.before).digest == code_of(found.after).digest


@pytest.mark.parametrize("command", ["clang++-19 -O2", "g++ -O2"])
def test_a_large_unit_is_read_in_pieces_and_compiled_again_for_its_listing(command, monkeypatch):
    monkeypatch.setattr(generate, "_SMALL_LISTING", 0)
    monkeypatch.setattr(output, "_PIECE_SIZE", 100)
    cases = {"same": HARMLESS["rewrapped"], "other": HARMFUL["inline_assembly"][:3]}
    differences = compare_edits(command, cases)
    assert differences["same"].code is CodeStatus.SAME
    [changed] = differences["other"].changed_symbols
    assert [line[0] for line in changed.diff() if "nop" in line or "pause" in line] == ["-", "+"]
