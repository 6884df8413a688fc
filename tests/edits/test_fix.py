import os
import re
import shutil
from pathlib import Path

import pytest
from edits.projects import BOUND, CHAIN, LIFETIME, ZERO, compiles, fix, lines, project, text, why
from support import (
    BARE_HIP,
    EXAMPLE,
    EXECUTABLE,
    REPOSITORY,
    cmake_build,
    commit,
    need,
    run,
    tool,
    write,
    write_budget,
    write_database,
)


def test_the_examples_avalanche_goes_to_zero_and_builds_under_werror():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    cmake_build("old", "clang++-22")
    run("init", "old.log")
    cmake_build("build", "clang++-23", "-DTILES_WERROR=ON", succeeds=False)
    run("check", "-p", "build", code=3)
    said = run("fix", "-p", "build", "--with", need("clang++-19")).said
    assert "On clang-23, the generated code is unchanged and there is no new warning" in said
    assert "The proof is weaker for" in said and "not proved" not in said
    assert all(name in said.partition("weaker for")[2] for name in ("clang-19", "clang-22"))
    assert said.endswith("warnbudget check -p build")
    run("check", "-p", "build")
    debt = " ".join(f"-Wno-error={flag}" for flag in ("unused-parameter", "unused-variable", "sign-compare"))
    for version in (19, 22, 23):
        cmake_build(f"b{version}", f"clang++-{version}", "-DTILES_WERROR=ON", f"-DCMAKE_CXX_FLAGS={debt}")
    assert run("fix", "-p", "build", "--format", "json").json["files"] == []


def test_the_cascade_is_followed_and_an_edit_seen_twice_is_made_once():
    use = '#include "box.h"\nint {}(const Box& box) {{ return outer(box); }}\n'
    project(f"{LIFETIME} -Werror", {"box.h": CHAIN, "a.cpp": use.format("a"), "b.cpp": use.format("b")})
    result = fix()
    assert text("box.h") == CHAIN.replace("& box)", f"& box{BOUND})")
    assert lines(result["fixed"]) == [("box.h", 3), ("box.h", 4), ("box.h", 5)]
    assert (result["left"], result["files"], result["rounds"], result["version"]) == ([], ["box.h"], 3, 1)


def test_a_cascade_that_cannot_end_is_taken_back_whole():
    last = "\ninline const int& last(const Box& box) { return outer(box); }\n"
    alone = "inline const int& alone(const Box& box) { return box.value; }\n"
    project(
        LIFETIME,
        {
            "box.h": CHAIN + alone,
            "third_party/t.h": last,
            "a.cpp": '#include "box.h"\n#include "third_party/t.h"\n',
        },
    )
    write_budget('ignore: ["third_party/**"]\n', "clang-23")
    result = fix()
    assert text("box.h") == CHAIN + alone.replace("& box)", f"& box{BOUND})")
    assert why(result) == {("box.h", 3): "new-site"}
    assert "third_party/t.h:2" in result["left"][0]["detail"]


def test_what_followed_from_a_refused_edit_goes_with_it():
    chain = CHAIN.replace(
        "inline const int& inner", "#if defined(__clang__)\n#define CLANG\n#endif\ninline const int& inner"
    )
    chain = chain.replace("inline const int& middle", "#ifdef CLANG\ninline const int& middle") + "#endif\n"
    project("-Wlifetime-safety-intra-tu-suggestions", {"box.h": chain, "a.cpp": '#include "box.h"\n'})
    result = fix("--with", need("g++"))
    assert (text("box.h"), why(result)) == (chain, {("box.h", 6): "new-site"})


def test_one_site_is_not_traded_for_another_of_its_flag():
    project(
        LIFETIME,
        {
            "inner.h": CHAIN.partition("inline const int& middle")[0],
            "a.cpp": '#include "inner.h"\nconst int& f(const Box& box) { return inner(box); }\n',
        },
    )
    assert why(fix("--path", "inner.h")) == {("inner.h", 3): "new-site"}
    assert BOUND not in text("inner.h") + text("a.cpp")


def test_only_the_edits_that_change_the_code_are_left_unless_unsafe():
    source = '#include <cstdio>\nint* a = 0;\nvoid f(long n) { printf("%d", n); }\nint* b = 0;\nvoid g(long n) { printf("%x", n); }\n'
    project(ZERO, {"a.cpp": source})
    result = fix()
    assert text("a.cpp") == source.replace("= 0", "= nullptr")
    assert why(result) == {("a.cpp", 3): "changes-code", ("a.cpp", 5): "changes-code"}
    assert "the generated code has CHANGED" in run("fix", "-p", ".", "--unsafe").said
    assert text("a.cpp") == source.replace("= 0", "= nullptr").replace('"%', '"%l')


def test_the_proof_covers_a_unit_that_did_not_warn():
    header = "static int* shared = 0;\n#ifdef __cplusplus\nint* own = 0;\n#endif\n"
    write("a.h", header), write("a.cpp", '#include "a.h"\n'), write("b.c", '#include "a.h"\n')
    write_database([need("clang++-23"), ZERO, "-c", "a.cpp"], [need("clang-23"), "-std=c11", "-c", "b.c"])
    result = fix()
    assert text("a.h") == header.replace("own = 0", "own = nullptr")
    assert why(result) == {("a.h", 1): "does-not-compile"}


def test_the_proof_covers_each_gpu_target():
    source = """\
struct Two { int a, b; __attribute__((device)) Two(); };
__attribute__((device)) int take(int*);
__attribute__((device)) int take(decltype(nullptr));
#ifdef __gfx1100__
#define CALL(x) take(x) + sizeof(#x)
#else
#define CALL(x) take(x)
#endif
__attribute__((device)) int same(int*);
__attribute__((device)) int f(int* p) { return CALL(p ? p : 0); }
#ifdef __gfx90a__
__attribute__((device)) int g() { return same(0); }
#endif
"""
    project(f"{ZERO} {' '.join(BARE_HIP)}", {"k.hip": source})
    assert why(fix()) == {("k.hip", 10): "changes-code"}
    assert text("k.hip") == source.replace("same(0)", "same(nullptr)")


def test_overlapping_edits_wait_for_the_next_round():
    project(f"-Wall {ZERO}", {"a.cpp": "struct A { int *a, *b; A(); };\nA::A()\n  : b(0),\n    a(0) {}\n"})
    result = fix()
    assert text("a.cpp") == "struct A { int *a, *b; A(); };\nA::A()\n  : a(nullptr),\n    b(nullptr) {}\n"
    assert (len(result["fixed"]), result["left"]) == (3, [])


def test_a_rejected_attribute_gets_a_macro_that_clang_then_uses():
    project(f"-Wall {LIFETIME} {ZERO}", {"box.h": CHAIN, "a.cpp": '#include "box.h"\nint* p = 0;\n'})
    write(
        "budgets/default.yaml",
        "version: 2\nconfigs:\n  new: {compiler: clang-23}\n  gnu: {compiler: gcc-12}\n  gone: {compiler: clang-9}\n",
    )
    result = fix()
    assert (text("box.h"), result["files"]) == (CHAIN, ["a.cpp"])
    assert result["left"][0]["because"] == "the edit would add -Wattributes on gcc-12"
    assert (result["proved_on"], result["unproved_on"]) == (["clang-23", "gcc-12"], ["clang-9"])
    (macro,) = result["macros"]
    refused = run("fix", "-p", ".", "--flag", LIFETIME)
    assert " ".join(macro.split()) in refused.said
    again = ["fix", "-p", ".", "--flag", LIFETIME]
    assert refused.advice == [[*again, "--macro-in", "box.h"], again]
    write("box.h", macro + CHAIN)
    assert fix()["left"] == []
    assert text("box.h").count("_LIFETIMEBOUND)") == 3
    tool("g++", "-Wall", "-Werror", "-fsyntax-only", "a.cpp")


def test_an_unknown_attribute_is_found_out_with_one_compile():
    project(LIFETIME, {"box.h": CHAIN, "a.cpp": '#include "box.h"\n', "b.cpp": '#include "box.h"\n'})
    ran = run("fix", "-p", ".", "--with", need("g++"))
    assert compiles(ran) == 4
    assert "Not every compiler takes [[clang::lifetimebound]]" in ran.said


def test_an_attribute_that_only_clang_sees_is_kept():
    project(LIFETIME, {"box.h": f"#ifdef __clang__\n{CHAIN}#endif\n", "a.cpp": '#include "box.h"\n'})
    assert fix("--with", need("g++"))["left"] == []


def test_a_lane_that_already_fails_is_named():
    project(ZERO, {"a.cpp": "int* p = 0;\n#ifndef __clang__\n#error clang only\n#endif\n"})
    said = run("fix", "-p", ".", "--with", need("g++")).said
    assert "gcc-12 fails on 1 of 1 file before any edit" in said
    assert "there is no new warning. It is not proved on gcc-12." in said


@pytest.mark.parametrize("hidden_by", [f"-Wno-extra-semi -Wno-{ZERO[2:]}", "-w", "mappings", "pragma"])
def test_a_named_flag_is_reached_through_its_suppression(hidden_by):
    write_budget(
        "suppress:\n  -Wextra-semi: {reason: later}\n  -Wzero-as-null-pointer-constant: {reason: later}\n",
        "clang-23",
    )
    if not hidden_by.startswith("-"):
        run("suppress", "--format", hidden_by, "-o", "quiet")
    option = {"mappings": "--warning-suppression-mappings=quiet", "pragma": "-include quiet"}.get(
        hidden_by, hidden_by
    )
    project(f"-Wextra-semi {ZERO} {option}", {"a.cpp": "struct A { void f() {}; };\nint* p = 0;\n"})
    assert fix()["fixed"] == []
    assert "warnbudget prune -p ." in run("fix", "-p", ".", "--flag", "extra-semi").out
    assert text("a.cpp") == "struct A { void f() {} };\nint* p = 0;\n"


def test_a_named_flag_is_reached_through_the_projects_own_pragma():
    header = CHAIN.replace("\n", '\n#pragma clang diagnostic ignored "-Wlifetime-safety-suggestions"\n', 1)
    project(f"{LIFETIME} -Werror", {"box.h": header, "a.cpp": '#include "box.h"\n'})
    assert fix()["fixed"] == []
    assert len(fix("--flag", "-Wlifetime-safety-intra-tu-suggestions")["fixed"]) == 3
    assert text("box.h") == header.replace("& box)", f"& box{BOUND})")


def test_the_screen_ends_with_the_command_that_lowers_the_budget():
    project(f"{ZERO} -Wunused-parameter", {"a.cpp": "int* p = 0;\nvoid f(int unused) {}\n"})
    run("init", "-p", ".")
    out = run("fix", "-p", ".").out
    assert (
        out
        == """\
Fixed 1 site in 1 file, in 1 round. On clang-23, the generated code is unchanged
and there is no new warning.

  fixed  left  flag                             why left
      1     0  -Wzero-as-null-pointer-constant
      0     1  -Wunused-parameter               edited only if --flag names it

Some edits can hide a bug, so they are made only for a flag that you name. To
see them:
  warnbudget fix --flag -Wunused-parameter --diff
Lock it in:
  warnbudget update
"""
    )
    run(*out.splitlines()[-1].split()[1:])
    assert f"{ZERO}: 1" not in text("budgets/default.yaml")


def test_a_pragma_is_guarded_for_the_compiler_that_lacks_its_flag():
    source = '#pragma clang diagnostic ignored "-Wlifetime-safety-all"\r\nint line(int unused) { return __LINE__; }\r\n'
    project("-Wextra -Wno-unknown-warning-option", {"a.cpp": source})
    assert fix("--with", need("clang++-19"))["fixed"] == []
    result = fix("--flag", "-Wunknown-warning-option", "--with", need("clang++-19"))
    assert (lines(result["fixed"]), result["left"]) == ([("a.cpp", 1)], [])
    assert b"\n" not in Path("a.cpp").read_bytes().replace(b"\r\n", b"")
    tool("clang++-19", "-Werror", "-fsyntax-only", "a.cpp")


def test_with_hipcc():
    source = "#include <hip/hip_runtime.h>\n__global__ void k(int** p) { *p = 0; }\n"
    project(f"{ZERO} --offload-arch=gfx90a", {"k.hip": source}, "hipcc")
    assert lines(fix()["fixed"]) == [("k.hip", 2)]
    assert text("k.hip") == source.replace("= 0", "= nullptr")


def test_a_second_run_compiles_nothing():
    project(ZERO, {"a.cpp": "int* a = 0;\n", "b.cpp": "int b;\n"})
    assert compiles(run("fix", "-p", ".", "--diff")) == 4
    assert compiles(run("fix", "-p", ".")) == 0


def test_a_build_that_fails_is_not_touched():
    project(ZERO, {"a.cpp": "int* p = 0;\n", "b.cpp": "int q = ;\n"})
    assert "b.cpp:1:9: expected expression" in run("fix", "-p", ".", code=4).said
    assert text("a.cpp") == "int* p = 0;\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--flag", "-Wextra-semy"], "Did you mean -Wextra-semi?"),
        (["--flag", "-Weverything"], "Leave --flag out"),
        (["--path", "scr/**"], "matches no file"),
        (["--with", "no-such-compiler"], "not on PATH"),
    ],
)
def test_bad_input_is_refused(options, message):
    project(ZERO, {"a.cpp": "int* p = 0;\n"})
    assert message in run("fix", "-p", ".", *options, code=2).said
    assert text("a.cpp") == "int* p = 0;\n"


def test_the_pages_commands():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    commit()
    tool("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER={need('clang++-23')}")
    script = re.findall(r"```sh\n(.*?)```", (REPOSITORY / "docs/reference/fix.md").read_text(), re.S)
    need("clang++-19")
    path = os.path.dirname(EXECUTABLE) + os.pathsep + os.environ["PATH"]
    assert "The patch fixes 11 sites" in tool("sh", "-ec", "".join(script), env={"PATH": path})
    assert BOUND in text("include/tiles/tile.hpp")


@pytest.mark.parametrize(
    ("flag", "source"),
    [("-Wshadow", "int x;\nint f(int x) { return x; }\n"), ("-Wcomma", "int f(int x) { return f(x), x; }\n")],
    ids=["no fix-it", "a choice that is not named"],
)
def test_other_compilers_do_not_run_where_there_is_nothing_to_try(flag, source):
    project(flag, {"a.cpp": source})
    result = run("fix", "-p", ".", "--with", need("g++"))
    assert compiles(result) == 1 and "Nothing was fixed, of 1 site" in result.out
