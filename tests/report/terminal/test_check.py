"""What the screen of `check` says first, and what it leaves out."""

import re
import shlex
from pathlib import Path

import pytest
from support import (
    BUDGET,
    commit,
    need,
    run,
    tool,
    warning,
    warnings,
    write,
    write_budget,
    write_database,
    write_log,
)

BUGS = ["lifetime-safety-use-after-free", "lifetime-safety-dangling-field", "lifetime-safety-invalidation"]
NOISE = "lifetime-safety-intra-tu-suggestions"


@pytest.fixture
def lanes():
    """Two lanes that are here, each with one old site, and one that is not here."""
    write("a.c", "void a(void) {\n    int old;\n}\n")
    write_database(f"{need('clang-19')} -Wall -c ../a.c", directory="clang")
    write_database(f"{need('gcc')} -Wall -c ../a.c", directory="gcc")
    run("init", "--lane=clang=clang", "--lane=gcc=gcc")
    write(BUDGET, BUDGET.read_text() + "  rocm: {compiler: clang-22, build: rocm}\n")
    commit()


@pytest.mark.usefixtures("lanes")
def test_a_pass_is_one_line_that_names_the_lane_that_is_not_here():
    assert run("check").out == "PASS  2 lanes: clang and gcc; not here: rocm\n"
    assert run("check", "--all-lanes", code=4).out.startswith("INCOMPLETE  --all-lanes needs every lane")
    write("a.c", "void a(void) {}\n")
    assert run("check").out.endswith("; `warnbudget update` locks in 2 fewer\n")
    assert run("check", "--strict", code=1).advice == [["update"]]
    assert run("check", "--config", "gcc", "--strict", code=1).advice == [["update", "--config", "gcc"]]


@pytest.mark.usefixtures("lanes")
@pytest.mark.parametrize("options", [[], ["--since", "HEAD"]])
def test_the_screen_starts_with_every_lanes_new_site_and_one_command_raises_both(options):
    write(
        "a.c",
        "void a(void) {\n    int old;\n#ifdef __clang__\n    int one;\n#else\n    int two;\n#endif\n}\n",
    )
    screen = run("check", *options, code=1)
    assert screen.out.splitlines()[2].startswith("2 sites new since")
    assert re.findall(r"(?m)^a\.c:(\d+).* in (\w+)\)$", screen.out) == [("4", "clang"), ("6", "gcc")]
    assert screen.advice[-1][:2] == ["update", "--accept"]
    for command in screen.advice:
        run(*command)
    run("check", "--strict")


@pytest.mark.usefixtures("lanes")
def test_what_several_lanes_have_in_common_is_said_once():
    write(BUDGET, BUDGET.read_text().replace("units: 1", "units: 9"))
    screen = run("check", code=4)
    assert screen.said.count("clang and gcc: ") == 2
    assert "sites/budget" not in screen.out
    assert screen.advice == [["update", "--accept-units"]]
    run(*screen.advice[0])
    run("check")


@pytest.mark.usefixtures("lanes")
def test_a_comment_on_snapshots_has_commands_for_the_authors_own_folders():
    write("a.c", "void a(void) {\n    int old, added;\n}\n")
    for lane in ("clang", "gcc"):
        run("survey", "--config", lane, "-o", f"{lane}.json")
    comment = run("check", "clang.json", "gcc.json", "--format", "markdown", code=1).out
    local, with_snapshots = (
        shlex.split(command) for command in re.findall(r"`warnbudget (update .*)`", comment)
    )
    assert ".json" not in " ".join(local)
    before = BUDGET.read_text()
    for command in (local, with_snapshots):
        write(BUDGET, before)
        run(*command)
        run("check")


def test_a_strict_failure_names_its_flag():
    names = [
        "cast-align",
        "comma",
        "cast-qual",
        "extra-semi",
        "format",
        "main",
        "padded",
        "shadow",
        "undef",
        "vla",
    ]
    write_log(*map(warning, names), warning("vla", 2))
    for lane in ("one", "two"):
        run("init", "build.log", "--compiler", "clang-19", "--config", lane)
    write_log(*map(warning, names))
    alone = run("check", "build.log", "--config", "one", "--strict", code=1).out
    assert alone.startswith("BUDGET TOO HIGH  -Wvla has 1 site and a budget of 2\n")
    both = ["--lane=one=build.log", "--lane=two=build.log", "--strict"]
    screen = run("check", *both, code=1)
    assert re.search(r"1/2 too high +1/2 too high +-Wvla", screen.out)
    [update] = screen.advice
    run(*update)
    run("check", *both)


@pytest.mark.parametrize(("flags", "last"), [(5, "-Wtrunk-1"), (7, "and 3 more flags within budget")])
def test_the_table_of_lanes_has_the_largest_flags_and_never_hides_just_one(flags, last):
    sites = [site for number in range(1, flags) for site in warnings(f"trunk-{number}", number)]
    for lane in ("one", "two"):
        run("init", write_log(*sites), "--compiler", "clang-19", "--config", lane)
    write_log(*sites, warning("vla"))
    table = run("check", "--lane=one=build.log", "--lane=two=build.log", code=1).out.split("\n\n")[1]
    assert re.findall(r"-W\S+", table)[:2] == ["-Wvla", f"-Wtrunk-{flags - 1}"]
    assert table.endswith(last)


def test_a_suggested_check_keeps_the_options_that_decided_the_verdict():
    write_budget("flags: {shadow: 1}")
    commit()
    options = ["--since", "HEAD", "--fail-on-new", "--fail-on-raise", "--strict"]
    [again] = run("check", write("cut.log", ""), *options, code=4).advice
    assert again == ["check", "cut.log", "-v", *options]


@pytest.mark.usefixtures("lanes")
def test_a_suggested_command_keeps_the_limits_of_the_compiles():
    write("a.c", "void a(void) {\n    int old, added;\n}\n")
    advice = run("check", "--memory-per-job", "1G", "--timeout", "7200", code=1).advice
    assert advice
    for command in advice:
        assert command[-4:] == ["--memory-per-job", "1024M", "--timeout", "7200"]
        run(*command)


def test_the_list_of_sites_keeps_the_target():
    write_budget()
    log = write_log(warning(), "1 warning generated when compiling for gfx90a.\n")
    assert run("check", log, "--target", "gfx90a", code=1).advice[0][-2:] == ["--target", "gfx90a"]


def test_an_avalanche_names_every_likely_bug_first_and_silences_only_noise():
    write_budget("flags: {format: 12}")
    bugs = [*BUGS, *(f"trunk-{number}-use-after-free" for number in range(9))]
    noise = [site for number in range(30) for site in warnings(f"trunk-style-{number}", 9)]
    log = write_log(*noise, *map(warning, bugs), *warnings("format-signedness", 12), compiler=23)
    screen = run("check", log, code=3)
    assert len(screen.out.splitlines()) <= 40
    assert set(re.findall(r"-W([\w-]+)", screen.out.split("\n\n")[1])) == set(bugs)
    run(*next(command for command in screen.advice if "--save" in command))
    entries = run("suppress", "--format", "json").json["suppressions"]
    silenced = {entry["flag"] for entry in entries if entry["mode"] == "silence"}
    assert silenced == {f"-Wtrunk-style-{number}" for number in range(30)}


def test_an_avalanche_on_a_build_folder_ends_with_a_bump_that_passes():
    picks = "".join(f"Big pick{n}(bool c) {{ Big a; if (c) return Big(); return a; }}\n" for n in range(12))
    write("a.cpp", "struct Big { Big(); Big(const Big&); ~Big(); };\n" + picks)
    options = "-std=c++17 -Weverything -Wno-c++98-compat -Wno-missing-prototypes -c ../a.cpp"
    write_database(f"{need('clang++-19')} {options}", directory="build")
    run("init", "-p", "build")
    trial = run("check", "--compiler", need("clang++-23"), code=3)
    assert trial.advice[-1] == ["bump", need("clang++-23"), "--reason", "move to clang-23"]
    write_database(f"{need('clang++-23')} {options}", directory="build")
    screen = run("check", code=3)
    assert "Proposed: -Wno-nrvo" in screen.out
    bump = ["bump", "--reason", "move to clang-23"]
    assert screen.advice[-2:] == [[*bump, "--silence", "-Wnrvo"], bump]
    run(*bump)
    run("check", "--strict")


def lane_and_log_of_clang_23(driver):
    """A lane whose folder is compiled by `driver`, and a log from CI in which clang 23 found 12 sites."""
    picks = "".join(f"Big pick{n}(bool c) {{ Big a; if (c) return Big(); return a; }}\n" for n in range(12))
    write("a.cpp", "struct Big { Big(); Big(const Big&); ~Big(); };\n" + picks)
    options = "-std=c++17 -Weverything -Wno-c++98-compat -Wno-missing-prototypes"
    write_database(f"{driver} {options} -c ../a.cpp", directory="build")
    write_budget("build: build\nunits: 1\n", compiler="clang-19")
    command = f"clang++-23 {options} -c a.cpp"
    return write("ci.log", f"{command}\n{tool(*command.split())}")


def test_a_new_compilers_log_ends_with_a_bump_to_the_installed_compiler():
    advice = run("check", lane_and_log_of_clang_23(need("clang++-19")), code=3).advice
    assert advice[-1] == ["bump", "clang++-23", "--reason", "move to clang-23"]
    run(*advice[-1])
    run("check", "--strict")
    run("check", "ci.log", "--strict")


def test_an_avalanche_names_the_new_compiler_and_asks_to_mend_a_file_before_anything_is_silenced():
    lane_and_log_of_clang_23(need("clang++-23"))
    write("a.cpp", Path("a.cpp").read_text() + "#error gone\n")
    screen = run("check", code=3)
    assert "counted with clang-19, and this build has clang-23" in screen.said
    assert screen.advice == [["check"]]


def test_sites_that_all_print_equally_often_are_no_hotspots():
    write_budget()
    screen = run("check", write_log(*warnings(NOISE, 40) * 2, compiler=23), code=3).out
    assert "Start here" not in screen and "a.cpp:1:5: about v1" in screen


def test_a_log_of_a_hipcc_lane_offers_both_ways_and_never_a_bare_clang():
    advice = run("check", lane_and_log_of_clang_23("/opt/rocm/bin/hipcc"), code=3).advice
    assert advice[-1] == ["bump", "--reason", "move to clang-23"]
    words = {word for command in advice for word in command}
    assert "--accept-new" in words and "clang++-23" not in words


def test_fix_is_not_suggested_for_a_folder_that_lacks_the_logs_compiler():
    write_budget()
    write_database("g++-12 -c a.cpp", directory="build")
    screen = run("check", write_log(*warnings(NOISE, 12), compiler=23), code=3)
    assert "fix" not in [command[0] for command in screen.advice]
    assert "`warnbudget bump`" in screen.said


def test_after_a_log_fix_is_not_asked_for_casts_or_likely_bugs():
    write_budget()
    write_database("clang++-23 -c a.cpp", directory="build")
    log = write_log(*warnings(NOISE, 12), warning(BUGS[0]), warning("sign-conversion"), compiler=23)
    assert run("check", log, code=3).advice[0] == ["fix", "-p", "build", "--flag", f"-W{NOISE}"]


def test_a_higher_budget_is_not_suggested_where_it_would_not_pass():
    write_budget()
    old = write_log(name="old.log")
    advice = run("check", write_log(warning()), "--baseline", old, "--fail-on-new", code=1).advice
    assert [command[0] for command in advice] == ["parse"]


def test_a_looser_budget_ends_with_the_command_that_shows_it():
    write_budget()
    commit()
    write_budget('ignore: ["**"]')
    screen = run("check", write_log(warning()), "--since", "HEAD", "--fail-on-raise", code=1)
    assert '+ignore: ["**"]' in tool(*shlex.split(screen.out.splitlines()[-1]))


def test_a_failure_names_another_version_of_the_same_compiler():
    write("a.c", "void a(void) {}\n")
    write_database(f"{need('clang-19')} -Wall -c ../a.c", directory="build")
    run("init", "-p", "build")
    write(BUDGET, re.sub(r"compiler_version: .*", 'compiler_version: "19.0.1"', BUDGET.read_text()))
    assert "19.0.1" not in run("check").said
    write("a.c", "void a(void) { int idle; }\n")
    screen = run("check", code=1)
    assert re.search(r"version 19\.0\.1, and this build has 19\.[1-9]", screen.said)
    assert screen.advice[-1][0] == "bump"
    run(*screen.advice[-1])
    run("check")


@pytest.mark.parametrize(
    "form", ["terminal", "json", "github", "markdown", "sarif", "gitlab", "junit", "html", "gcc"]
)
def test_a_drifted_file_fails_every_format_and_the_suggested_command_mends_it(form):
    write_budget("flags: {shadow: 1}")
    run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "quiet.cmake", "--remember")
    write_budget(BUDGET.read_text().split("\n", 2)[2].replace("shadow", "vla"))
    log = write_log(warning("vla"))
    assert "quiet.cmake" in run("check", log, "--format", form, code=1).out
    [command] = run("check", log, code=1).advice
    run(*command)
    run("check", log)


def test_a_raise_needs_no_second_command_once_the_budget_knows_its_generated_file():
    write("CMakeLists.txt", "")
    write_budget()
    log = write(
        "build.log",
        "clang-22 -Werror -Wno-error=vla -Wno-error=shadow -c a.cpp\n"
        + warning("vla")
        + "1 warning generated.\n",
    )
    for command in run("check", log, code=1).advice:
        run(*command)
    write(log, log.read_text().replace("1 warning", warning("shadow") + "2 warnings"))
    advice = run("check", log, code=1).advice
    assert advice[-1][0] == "update"
    run(*advice[-1])
    assert "shadow" in Path("suppressions.cmake").read_text()


def test_audit_suggests_the_format_of_the_project_that_has_the_sites():
    write("Makefile", "")
    write("engine/CMakeLists.txt", "")
    old = write("old.log", "clang-22 -c engine/a.cpp\n")
    sites = warning(NOISE, path="engine/a.cpp") + warning(BUGS[0], path="engine/a.cpp")
    [suggested] = run("audit", old, write("new.log", f"clang-23 -c engine/a.cpp\n{sites}")).advice
    assert suggested == ["suppress", "new.log", "--format", "cmake"]
