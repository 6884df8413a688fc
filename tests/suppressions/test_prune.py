import contextlib
import shutil
from pathlib import Path

import pytest
from support import BUDGET, cmake_build, need, run, tool, write, write_budget, write_database

import warnbudget
from warnbudget.commands.prune import prune


def statuses(*options, code=0):
    result = run("prune", "-p", ".", "--format", "json", *options, code=code).json
    return {finding["flag"][2:]: (finding["status"], finding["sites"]) for finding in result["flags"]}


def test_needed_unused_and_unknown():
    write("a.cpp", "static const int c = 1;\n")
    write_database(
        f"{need('clang++-19')} -Wall -Wshadow -Werror -Wno-unused-variable -Wno-shadow -Wno-nrvo -Wno-pass-failed -c a.cpp"
    )
    assert statuses() == {
        "unused-variable": ("needed", 1),
        "shadow": ("unused", 0),
        "nrvo": ("unknown", 0),
        "pass-failed": ("unknown", 0),
    }
    assert statuses("--codegen")["pass-failed"] == ("unused", 0)
    assert "With clang-19" in run("prune", "-p", ".").out


@pytest.mark.parametrize(
    ("form", "option", "include"),
    [
        ("pragma", "-include quiet", ""),
        ("pragma", "", '#include "quiet"\n'),
        ("mappings", "--warning-suppression-mappings=quiet", ""),
    ],
)
def test_it_sees_past_generated_files_and_writes_only_the_budget(form, option, include):
    write_budget("suppress:\n  unused-variable: {}  # stays\n  shadow: {}\n  from-trunk: {}\n")
    run("suppress", "--format", form, "-o", "quiet", "--compiler", "clang-22")
    write("a.cpp", include + "void f() { int spare; }\n")
    write_database(f"{need('clang++-22')} -Wall -Werror {option} -c a.cpp")
    assert statuses("--write")["unused-variable"] == ("needed", 1)
    assert BUDGET.read_text().endswith("suppress:\n  unused-variable: {}  # stays\n  from-trunk: {}\n")


def test_a_flag_that_another_suppression_reveals_is_needed():
    write("a.cpp", "int f(int); auto p = reinterpret_cast<void (*)(double, double)>(f);\n")
    write_database(
        f"{need('clang++-22')} -Wcast-function-type -Wno-cast-function-type-strict -Wno-cast-function-type-mismatch -c a.cpp"
    )
    assert set(statuses().values()) == {("needed", 1)}


def test_write_refuses_an_incomplete_survey_and_an_older_compiler():
    write_budget("suppress: {shadow: {}}")
    write_database(f"{need('clang++-22')} -c {write('a.cpp', 'broken')}")
    assert statuses("--write", code=4) == {"shadow": ("unknown", 0)}
    write("a.cpp", "")
    assert "clang-22" in run("prune", "-p", ".", "--write", "--compiler", need("clang++-19"), code=2).err
    assert "-Wshadow" in warnbudget.load_budget(BUDGET).suppress


def test_gcc_is_judged_by_its_own_groups():
    write("a.c", "int static late;\nint a(void) { return late; }\n")
    write_budget("suppress: {extra: {}, shadow: {}}", compiler=None)
    write_database(f"{need('gcc')} -Wextra -Wno-extra -c a.c")
    assert statuses() == {"extra": ("needed", 1), "shadow": ("unused", 0)}
    write_database("gcc -Wextra -c a.c")
    assert statuses()["extra"] == ("needed", 1)


def test_of_two_options_that_hide_the_same_site_one_is_needed():
    write("a.c", "static const int idle = 1;\n")
    write("b.c", "static const int idle = 1;\n")
    both = f"{need('clang-19')} -Wall -Wno-unused-variable -Wno-unused-const-variable -c a.c"
    write_database(both)
    assert statuses() == {"unused-variable": ("unused", 0), "unused-const-variable": ("needed", 1)}
    write_database(both, "clang-19 -Wall -Wno-unused-variable -c b.c")
    assert statuses() == {"unused-variable": ("needed", 2), "unused-const-variable": ("unused", 0)}


def test_a_childs_entry_stays_when_its_parent_would_turn_it_back_on():
    write("a.c", "static const int idle = 1;\nvoid f(void) { int spare; }\n")
    write_budget("suppress: {unused-variable: {}, unused-const-variable: {}}")
    write_database(f"{need('clang-22')} -Wall {run('suppress', '--compiler', 'clang-22').out.strip()} -c a.c")
    assert {status for status, _ in statuses("--write").values()} == {"needed"}


def test_entries_that_reveal_each_other_are_both_needed():
    write("a.cpp", "int f(int); auto p = reinterpret_cast<void (*)(double, double)>(f);\n")
    write_budget("suppress: {cast-function-type-strict: {}, cast-function-type-mismatch: {}}")
    write_database(f"{need('clang++-22')} -Wcast-function-type -c a.cpp")
    assert set(statuses().values()) == {("needed", 1)}


def test_a_database_with_too_few_files_proves_nothing():
    write_budget("units: 5\nsuppress: {shadow: {}}")
    write_database(f"{need('clang++-22')} -c {write('a.cpp', '')}")
    assert statuses("--write", code=4) == {"shadow": ("unknown", 0)}


def test_paths_that_match_no_site():
    write_budget("suppress: {unused-variable: {paths: [src/**, gone/**, '!src/x.cpp']}}")
    write_database(f"{need('clang++-22')} -Wall -c {write('src/a.cpp', 'void f() { int spare; }')}")
    (finding,) = prune(".").flags
    assert (finding.status, finding.stale_paths) == ("needed", ("gone/**",))
    assert "no site matches its path gone/**" in run("prune", "-p", ".").said


def declared(build):
    flags = run("prune", "-p", build, "--format", "json").json["flags"]
    return {
        finding["flag"]: (
            [f"{at['path']}:{at['line']}" for at in finding["declared_at"]],
            finding["text_match"],
        )
        for finding in flags
    }


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_options_are_traced_to_their_lines_in_cmake(saved):
    lines = [
        "cmake_minimum_required(VERSION 3.19)",
        "project(p CXX)  # -Wno-shadow was here",
        "set(QUIET -Wno-unused)",
        "if(MSVC)\n  add_compile_options(-Wno-shadow)\nendif()",
        "add_compile_options(${QUIET}\n  -Wno-shadow -Wno-unused-value)",
        "add_library(p a.cpp)\n",
    ]
    write("CMakeLists.txt", saved("\n".join(lines)))
    write("a.cpp", "")
    cmake_build("build", "clang++-19", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    assert declared("build")["-Wshadow"] == (["CMakeLists.txt:5", "CMakeLists.txt:8"], True)
    assert "only a text match" in run("prune", "-p", "build").out
    write("build/.cmake/api/v1/query/codemodel-v2", "")
    tool("cmake", "build")
    assert declared("build") == {
        "-Wshadow": (["CMakeLists.txt:8"], False),
        "-Wunused-value": (["CMakeLists.txt:8"], False),
        "-Wunused": (["CMakeLists.txt:3"], True),
    }


def test_options_are_traced_to_meson_and_make_files():
    write("sub/meson.build", "\nadd_project_arguments('-Wno-shadow', language: 'c')\n")
    write("Makefile.am", "AM_CFLAGS = -Wno-vla -Wno-\\#warnings # -Wno-shadow\n")
    write("Makefile", "AM_CFLAGS = -Wno-vla\n")
    write_database(f"{need('clang-19')} -Wno-shadow -Wno-vla -Wno-#warnings -Wno-comma -c {write('a.c', '')}")
    assert declared(".") == {
        "-Wshadow": (["sub/meson.build:2"], True),
        "-Wvla": (["Makefile.am:1"], True),
        "-W#warnings": (["Makefile.am:1"], True),
        "-Wcomma": ([], False),
    }


def test_flag_judges_and_removes_only_its_own_suppressions():
    write_budget("suppress: {shadow: {}, unused-variable: {}, unused-parameter: {}}")
    write("a.cpp", '#pragma clang diagnostic ignored "-Wcomma"\nvoid f() { int spare; }\n')
    write_database(f"{need('clang++-22')} -Wall -Wextra -Wno-unused-variable -Wno-sign-compare -c a.cpp")
    assert statuses("--flag", "-Wunused") == {
        "unused-variable": ("needed", 1),
        "unused-parameter": ("unused", 0),
    }
    result = run("prune", "-p", ".", "--flag", "shadow", "--write", "--format", "json").json
    assert (result["removed"], result["pragmas"]) == (["-Wshadow"], [])
    assert list(warnbudget.load_budget(BUDGET).suppress) == ["-Wunused-variable", "-Wunused-parameter"]
    assert "Did you mean -Wcomma?" in run("prune", "-p", ".", "--flag", "coma", code=2).err


def test_flag_keeps_a_childs_entry_that_its_parent_would_turn_back_on():
    write_budget("suppress: {unused-variable: {}, unused-const-variable: {}}")
    write("a.cpp", "static const int c = 1;\nvoid f() { int spare; }\n")
    write_database(f"{need('clang++-22')} -Wall -Wno-unused-variable -Wno-unused-const-variable -c a.cpp")
    assert statuses("--flag", "unused-const-variable") == {"unused-const-variable": ("needed", 1)}


def test_a_child_of_a_suppressed_group_is_told_which_to_name():
    write("a.cpp", "\n")
    write_database(f"{need('clang++-22')} -Wall -Wno-unused-variable -c a.cpp")
    assert "Name -Wunused-variable" in run("prune", "-p", ".", "--flag", "unused-const-variable", code=2).err


@pytest.mark.parametrize("how", ["--with", "--compiler"])
def test_gcc_on_clangs_commands_cannot_clear_a_flag_that_they_leave_off(how):
    write_budget("suppress: {old-style-cast: {}, useless-cast: {}, unused-variable: {}}", None)
    write("a.cpp", '#pragma GCC diagnostic ignored "-Wshadow"\nint x;\nint f(int x) { return (int)x; }\n')
    write_database(f"{need('clang++-19')} -Wall -Wno-old-style-cast -c a.cpp")
    result = run("prune", "-p", ".", how, need("g++"), "--write", "--pragmas", "--format", "json").json
    assert (result["removed"], result["removed_pragmas"]) == (["-Wunused-variable"], [])
    assert "Add its build with -p" in result["flags"][0]["because"]


LANES = {"debug": "clang-22 -Wall", "release": "clang-22 -Wall -DNDEBUG", "gcc": "gcc -Wall -DOWN"}


def three_lanes(source):
    write("a.c", source)
    for name, command in LANES.items():
        write_database(
            f"{need(command.split()[0])} {command.partition(' ')[2]} -Wno-unused-variable -c ../a.c",
            directory=name,
        )
    run("init", *(f"--lane={name}={name}" for name in LANES))
    write(BUDGET, BUDGET.read_text() + "suppress: {unused-variable: {}, unused-label: {}}\n")
    run("suppress", "--format", "make", "-o", "quiet.mk", "--remember")


@pytest.mark.parametrize(("macro", "lane"), [("NDEBUG", "release"), ("OWN", "gcc")])
def test_bare_prune_uses_each_lanes_own_commands_and_writes_the_generated_file(macro, lane):
    three_lanes(f"#ifdef {macro}\nvoid f(void) {{ int spare; }}\n#endif\n")
    ((verb, *options),) = run("prune", "--config", "debug").advice
    result = run(verb, *options, "--format", "json").json
    assert (result["removed"], result["flags"][1]["needed_on"]) == (["-Wunused-label"], [lane])
    assert "unused-label" not in Path("quiet.mk").read_text()


def test_a_lane_that_is_not_here_is_the_weaker_proof_or_none():
    three_lanes("")
    shutil.rmtree("gcc")
    assert "weaker proof" in run("prune").said
    run("prune", "--all-lanes", "--write", code=4)
    shutil.rmtree("release")
    assert "nothing was compiled for release" in run("prune", "--write", code=2).said


@pytest.mark.parametrize(
    "recorded", ["gpu_targets: [gfx90a]", "flags: {vla: {max: 1, targets: {gfx90a: 1}}}"]
)
def test_a_build_that_lacks_a_gpu_target_removes_nothing(recorded):
    before = write(
        BUDGET, f"version: 2\nsuppress: {{shadow: {{}}}}\nconfigs:\n  rocm:\n    {recorded}\n"
    ).read_bytes()
    write_database(
        f"{need('clang++-22')} -x hip -nogpuinc -nogpulib --offload-arch=gfx1030 -c {write('a.cpp', '')}"
    )
    assert "does not build for gfx90a" in run("prune", "-p", ".", "--write", code=4).said
    assert BUDGET.read_bytes() == before


def test_a_parents_paths_are_needed_for_a_child_that_has_its_own_section():
    write_budget("suppress: {unused-variable: {paths: [a.c]}, unused-const-variable: {paths: [b.c]}}")
    run("suppress", "--format", "mappings", "-o", "quiet")
    sources = [write(name, "static const int idle = 1;\n") for name in ("a.c", "b.c")]
    write_database(
        *(f"{need('clang-22')} -Wall --warning-suppression-mappings=quiet -c {name}" for name in sources)
    )
    assert {status for status, _ in statuses().values()} == {"needed"}


@pytest.mark.parametrize(("pragma", "status"), [("nrvo", "needed"), ("vla", "unused")])
def test_the_option_that_lets_clang_pass_over_unknown_pragmas(pragma, status):
    write("a.c", f'#pragma clang diagnostic ignored "-W{pragma}"\n')
    write_database(f"{need('clang-19')} -Wno-unknown-warning-option -c a.c")
    assert statuses() == {"unknown-warning-option": (status, 0)}


@pytest.mark.parametrize(
    ("option", "env"),
    [
        ("--config ./quiet.cfg", {}),
        ("-Wp,-Wno-unused-variable", {}),
        ("", {"CCC_OVERRIDE_OPTIONS": "#+-Wno-unused-variable"}),
    ],
)
def test_an_entry_stays_if_the_build_applies_it_in_a_way_that_cannot_be_taken_away(option, env):
    write_budget("suppress: {unused-variable: {}, vla: {}}")
    write("quiet.cfg", "-Wno-unused-variable\n")
    write("a.c", "void f(void) { int spare; }\n")
    write_database(f"{need('clang-22')} -Weverything -Wno-missing-prototypes {option} -c a.c")
    assert run("prune", "-p", ".", "--write", "--format", "json", env=env).json["removed"] == ["-Wvla"]


def test_after_a_bump_an_entry_stays_while_the_folder_has_the_compiler_that_needs_it():
    write("a.c", "#if __clang_major__ < 22\nvoid f(void) { int spare; }\n#endif\n")
    write("Makefile", "")
    write_database(f"{need('clang-19')} -Wall -Werror -c ../a.c", directory="build")
    run("init", "-p", "build")
    run("bump", need("clang-22"), "--reason", "LLVM 22")
    run("prune", "--write")
    assert "-Wno-error=unused-variable" in Path("suppressions.mk").read_text()
    write_database("clang-22 -Wall -Werror -c ../a.c", directory="build")
    run("prune", "--write")
    assert "unused-variable" not in Path("suppressions.mk").read_text()


def test_an_interrupted_prune_goes_on_from_the_cache():
    sources = [write(f"u{number}.c", "void f(void) { int spare; }\n") for number in range(4)]
    write_database(*(f"{need('clang-22')} -Wall -Wno-unused-variable -Wno-vla -c {name}" for name in sources))

    def compiles(interrupt_after=None):
        counts = []

        def report(progress):
            counts.append(progress.compiled)
            if progress.compiled == interrupt_after and not progress.finished:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt) if interrupt_after else contextlib.nullcontext():
            prune(warnbudget.Build(".", jobs=1, progress=report))
        return counts[-1]

    assert compiles(interrupt_after=6) == 6
    # The compiler that was running at the interrupt may have finished.
    assert compiles() in (5, 6)


@pytest.mark.parametrize(
    ("code", "needed"),
    [("", "unused-const-variable"), ("void f(void) { int spare; }", "unused-variable")],
)
def test_options_for_a_flag_and_for_its_group_cost_only_a_few_more_compiles(code, needed):
    sources = [write(f"u{number}.c", f"static const int idle = 1;\n{code}\n") for number in range(8)]
    options = "-Wall -Wno-unused-variable -Wno-unused-const-variable"
    write_database(*(f"{need('clang-22')} {options} -c {name}" for name in sources))
    write_budget()
    run("check", "-p", ".")
    reports = []
    pruning = prune(warnbudget.Build(".", progress=reports.append))
    assert [(finding.flag[2:], finding.sites) for finding in pruning.flags if finding.status == "needed"] == [
        (needed, 16 if code else 8)
    ]
    assert reports[-1].compiled <= 2 * len(sources) + 5
