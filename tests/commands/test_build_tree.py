"""`check`, `init` and `update` on a build tree, and the sites that are new since a commit."""

from pathlib import Path

import pytest
from support import BUDGET, c_project, commit, need, run, tool, unused, write, write_budget, write_database

import warnbudget


@pytest.fixture(params=["clang-22", "gcc"])
def project(request):
    c_project(4, request.param)
    write(".gitignore", "build/\n*.log\n")
    run("init", "-p", "build")
    commit()


@pytest.mark.usefixtures("project")
def test_the_edit_loop_compiles_only_what_changed():
    assert "0 compiled, 4 from the cache" in run("check", "-p", "build", "--strict").err
    unused("f1.c", "v1", "added")
    failure = run("check", "-p", "build", code=1)
    assert "1 compiled, 3 from the cache" in failure.err
    for command in failure.advice:
        run(*command)
    unused("f1.c")
    run("update", "-p", "build")
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].max == 3


@pytest.mark.usefixtures("project")
def test_the_log_of_an_incremental_build_gives_the_answer_of_a_survey():
    tool("ninja", "-C", "build")
    unused("f1.c", "v1", "added")
    log = write("part.log", tool("ninja", "-C", "build"))
    assert run("check", log, code=4).advice == [["check"]]
    with_log = run("check", log, "-p", "build", "--since", "HEAD", "--format", "json", code=1)
    assert (
        with_log.out
        == run("check", "-p", "build", "--no-cache", "--since", "HEAD", "--format", "json", code=1).out
    )


@pytest.mark.usefixtures("project")
def test_since_is_exact_with_a_build_tree():
    write("f0.c", "void f0(void) {\n\n  int   v0 ;\n}\n")
    write("f1.c", "int f1(void) {\n    int v1 = 1;\n    return v1;\n}\n")
    commit()
    write("f0.c", "void f0(void) { int v0; }\n")
    write("f1.c", "int f1(void) {\n    int v1 = 1;\n    return 1;\n}\n")
    new = run("check", "-p", "build", "--since", "HEAD", "--fail-on-new", "--format", "json", code=1).json[
        "new_sites"
    ]
    assert [(site["path"], site["line"]) for site in new] == [("f1.c", 2)]


@pytest.mark.parametrize("compiler", ["clang++-22", "g++"])
def test_a_new_instantiation_is_traced_to_its_line(compiler):
    write("less.hpp", "template <class T> bool less(T a, int b) { return a < b; }\n")
    write("a.cpp", '#include "less.hpp"\nbool a() { return less(1, 2); }\n')
    write_database(f"{need(compiler)} -Wall -Wextra -c a.cpp")
    run("init", "-p", ".")
    commit()
    write("a.cpp", Path("a.cpp").read_text() + "bool b() { return less(1u, 2); }\n")
    screen = run("check", "-p", ".", "--since", "HEAD", code=1).out
    assert "less.hpp:1:" in screen
    assert "from your change at a.cpp:3:" in screen


def test_a_budget_with_a_back_end_flag_generates_code():
    write("a.c", "void use(char *); void f(void) { char big[4000]; use(big); }\n")
    write_database(f"{need('clang-22')} -Wframe-larger-than=100 -c a.c")
    write_budget("flags: {frame-larger-than: 0}")
    run("check", "-p", ".", code=1)


def test_padding_is_counted_as_the_build_counts_it():
    """Without generating code, clang lays out only the struct whose size is asked for."""
    write(
        "a.c",
        'struct A { char c; int i; }; _Static_assert(sizeof(struct A), "");\nstruct B { char c; int i; }; int f(struct B *b) { return b->i; }\n',
    )
    command = [need("clang-19"), "-Wpadded", "-c", "a.c"]
    write_database(command)
    run("init", "-p", ".")
    assert warnbudget.load_budget(BUDGET).flags["-Wpadded"].max == 2
    run("check", "-p", ".", "--strict")
    run("check", write("build.log", " ".join(command) + "\n" + tool(*command)), "--strict")


@pytest.mark.parametrize(
    ("options", "is_fatal"),
    [
        ("-Werror", True),
        ("-Werror -Wno-error", False),
        ("-Wno-error -Werror", True),
        ("-Werror -Wno-error=unused-variable", False),
        ("", False),
    ],
)
def test_init_says_when_the_debt_is_fatal(options, is_fatal):
    write_database(f"{need('clang-19')} -Wall {options} -c {unused('a.c', 'x')}")
    assert ("--demote-budgeted" in run("init", "-p", ".").err) == is_fatal


@pytest.mark.parametrize("spelled", ["../src/a.c", "a.c", "/ci/checkout/src/a.c"])
def test_since_does_not_pass_a_site_that_it_cannot_place(spelled):
    unused("src/a.c", "old")
    commit()
    write_budget("flags: {unused-variable: 9}\n", compiler=None)
    output = tool("clang-19", "-Wall", "-fsyntax-only", unused("src/a.c", "old", "new"))
    log = write("build.log", output.replace("src/a.c", spelled))
    assert "cannot find 1 path" in run("check", log, "--since", "HEAD").said
    [again] = run("check", log, "--since", "HEAD", "--fail-on-new", code=4).advice
    assert "src/a.c:3:" in run(*again, code=1).out


def test_a_build_dir_that_would_not_help_is_not_suggested():
    unused("src/a.c", "old")
    commit()
    write_budget("flags: {unused-variable: 9}\n", compiler=None)
    output = tool("clang-19", "-Wall", "-fsyntax-only", unused("src/a.c", "old", "new"))
    log = write("build.log", output + output.replace("src/a.c", "lib/a.c").replace("src/a.c", "../a.c"))
    assert "places them" not in run("check", log, "--since", "HEAD", "--fail-on-new", code=1).said


def test_the_python_interface_does_whole_jobs():
    c_project(2, "clang-19")
    build = warnbudget.Build("build")
    before = warnbudget.survey(build)
    assert warnbudget.init(before).after.choose().units == 2
    unused("f0.c")
    assert [site.path for site in warnbudget.audit(before, build).fixed_sites] == ["f0.c"]
    assert warnbudget.check(build, strict=True).status == "over"
    assert warnbudget.update(build).changed
    assert warnbudget.check(build, strict=True).status == "pass"


def test_an_input_and_its_build_agree_on_the_compiler_and_the_roots():
    c_project(1, "clang-19")
    named = warnbudget.Input(build=warnbudget.Build("build"), compiler=need("gcc"), roots=[".."])
    snapshot = named.read()
    assert (snapshot.compiler.family, snapshot.sites[0].path) == ("gcc", f"{Path.cwd().name}/f0.c")


def test_selecting_the_sites_of_a_survey():
    c_project(2, "clang-19")
    chosen = warnbudget.select_sites(warnbudget.survey("build"), flags=["unused-variable"], paths=["f1.c"])
    assert [site.path for site in chosen.snapshot.sites] == ["f1.c"]
    assert not chosen.snapshot.complete


@pytest.mark.parametrize("with_build", [False, True])
def test_since_fails_on_a_new_file_in_a_submodule(with_build, monkeypatch):
    unused("kernels/a.c", "old")
    with monkeypatch.context() as inside:
        inside.chdir("kernels")
        commit()
    write_budget("flags: {-Wunused-variable: 9}\n", compiler=None)
    commit()
    commands = [[need("clang-19"), "-Wall", "-fsyntax-only", f"kernels/{name}.c"] for name in "ab"]
    unused("kernels/b.c", "new")
    write_database(*commands)
    log = write("build.log", "".join(tool(*command) for command in commands))
    given = ("-p", ".") if with_build else (log,)
    verdict = run("check", *given, "--since", "HEAD", "--fail-on-new", "--format", "json", code=1).json
    assert [site["path"] for site in verdict["new_sites"]] == ["kernels/b.c"]
