import contextlib
import csv
import io
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import (
    BUDGET,
    EXECUTABLE,
    LOG_22,
    LOG_23,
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

import warnbudget
from warnbudget.cli import check, compiling
from warnbudget.cli.main import main


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [EXECUTABLE, *map(str, arguments)],
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", **environment},
    )
    os.close(theirs)
    output = b""
    with contextlib.suppress(OSError):
        while block := os.read(ours, 4096):
            output += block
    os.close(ours)
    process.wait()
    return output.decode()


@pytest.mark.parametrize("name", main.list_commands(None))
def test_each_help_has_an_example_and_grouped_options(name):
    example, options = run(name, "--help").out.split("Example:")[1].split("\n\n", 1)
    assert f" warnbudget {name}" in example
    assert "Output:\n" in options


def test_version_module_and_completion():
    assert warnbudget.__version__ in tool(sys.executable, "-m", "warnbudget", "--version")
    words = {
        "_WARNBUDGET_COMPLETE": "bash_complete",
        "COMP_WORDS": "warnbudget check --str",
        "COMP_CWORD": "2",
    }
    assert "--strict" in tool(EXECUTABLE, env=words)


def test_parse_formats_and_filters():
    assert "4 sites of 3 flags" in run("parse", LOG_22).out
    assert len(list(csv.DictReader(io.StringIO(run("parse", LOG_22, "--format", "csv").out)))) == 4

    def lines(*filters):
        return [
            json.loads(line)["line"]
            for line in run("parse", LOG_22, "--format", "jsonl", *filters).out.splitlines()
        ]

    assert lines("--flag", "-Wunused-parameter") == [7, 10]
    assert "at least" not in run("parse", LOG_22, "--flag", "unused-parameter").out
    assert lines("--path", "*.hip") == [10, 15]
    assert lines("--path", "*.hip", "--target", "gfx90a") == [10]


def test_the_budget_and_the_root_are_found_from_a_subdirectory(monkeypatch):
    Path(".git").mkdir()
    log = write_log(warning(path=f"{Path.cwd()}/src/a.cpp"), name="build/b.log").resolve()
    monkeypatch.chdir("build")
    assert "warnbudget init" in run("check", log, code=2).err
    run("init", log, "--per-file")
    assert '"/src/a.cpp": 1' in Path("..", BUDGET).read_text()
    run("check", log)


@pytest.mark.parametrize(
    "arguments",
    [
        ["parse", "build.log", "-o", "./build.log"],
        ["check", "build.log", "-o", BUDGET],
        ["check", "build.log", "--report", "html=build.log"],
        ["check", "build.log", "--report", "html=x", "--report", "json=x"],
        ["suppress", "-o", BUDGET],
        ["init", "build.log", "-b", "build.log", "--force"],
    ],
)
def test_an_output_never_replaces_an_input(arguments):
    before = write_budget().read_bytes(), write_log().read_bytes()
    run(*arguments, code=2)
    assert (BUDGET.read_bytes(), Path("build.log").read_bytes()) == before


@pytest.mark.parametrize(
    ("body", "diagnostics", "options"),
    [
        ("", warnings("shadow", 2), []),
        ("", warnings("lifetime-safety-use-after-free", 12), []),
        ("", warnings("lifetime-safety-use-after-free", 1, error=True), []),
        ("flags: {shadow: 9}", [], ["--strict"]),
        ("flags: {shadow: {max: 1, expires: 2020-01-01}}", warnings("shadow", 1), []),
        ("suppress: {shadow: {expires: 2020-01-01}}", [], []),
        ("units: 50", warnings("#warnings", 1), []),
    ],
)
def test_every_suggested_command_works_when_pasted(body, diagnostics, options):
    write_database(f"{need('clang-22')} -c {write('out/a.c', '').resolve()}", directory="out")
    log = write_log(*diagnostics, name="it's a.log")
    text = f"version: 1\ncompiler: clang-22\n{body}"
    screen = tool(EXECUTABLE, "check", log, "-b", write("my budget.yaml", text), *options, succeeds=False)
    commands = re.findall(r"(?m)^  (warnbudget .*)", screen)
    assert screen.splitlines()[-1].strip() == commands[-1]
    for command in commands:
        write("my budget.yaml", text)
        run(*shlex.split(command)[1:], code=4 if body == "units: 50" and " check " in command else 0)


def test_tee_shows_each_line_as_it_comes():
    write_budget()
    process = subprocess.Popen(
        [EXECUTABLE, "check", "-", "--tee"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    )
    process.stdin.write(b"[1/1] Building CXX object \xe9.o\n")
    assert process.stdout.readline() == b"[1/1] Building CXX object \xe9.o\n"
    assert process.communicate()[0].startswith(b"PASS")
    assert run("check", "-", "--tee", "--format", "json", stdin="cc -c a.c\n").json["status"] == "pass"


def test_a_closed_pipe_is_quiet_and_keeps_the_verdict():
    run("init", LOG_22)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([EXECUTABLE, "check", LOG_23, "--tee"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"")


def test_ctrl_c_is_quiet():
    write_budget()
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen([EXECUTABLE, "check", "-", "--tee"], bufsize=0, **pipes)
    process.stdin.write(b"the build has started\n")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.wait(), process.communicate()[1]) == (130, b"")


def test_colour_and_progress_are_for_a_terminal():
    run("init", LOG_22)
    assert "\x1b[" in on_a_terminal("check", LOG_22)
    assert "\x1b[" not in on_a_terminal("check", LOG_22, NO_COLOR="1") + tool(EXECUTABLE, "check", LOG_22)
    write_database(f"{need('clang-22')} -c {write('a.c', '')}")
    assert "Compiling" in on_a_terminal("survey", "-p", ".", "-o", "s.json")
    assert "Compiling" not in run("survey", "-p", ".").err


def test_a_long_compile_is_not_silent_in_ci(monkeypatch):
    monkeypatch.setattr(compiling, "MOST_SILENT_SECONDS", 0)
    write_database(*(f"{need('clang-22')} -c {write(name, '')}" for name in ("a.c", "b.c")))
    result = run("survey", "-p", ".")
    assert result.err.startswith("Compiling: 0 of 2, ") and result.json["complete"]


@pytest.mark.parametrize(
    ("value", "on"), [("1", True), (" True", True), ("ON", True), ("no", False), ("0", False), ("", False)]
)
def test_logging(value, on):
    write_budget("flags: {shadow: 1}")
    log = write_log(warning("shadow", source="a.c:1:1: warning: quoted [-Wx]"))
    explanation = run("check", log, env={"WARNBUDGET_LOGGING": value}).err
    assert ("passed over, as quoted source" in explanation, "-Wshadow: 1 sites, budget 1" in explanation) == (
        on,
        on,
    )


def test_a_bad_logging_value_names_the_variable():
    assert (
        "WARNBUDGET_LOGGING is 'loud'" in run("parse", LOG_22, env={"WARNBUDGET_LOGGING": "loud"}, code=2).err
    )


def test_a_bug_is_one_line_and_exit_70(monkeypatch):
    write_budget()
    monkeypatch.setattr(check, "check", None)
    assert run("check", LOG_22, code=70).err.count("\n") == 1
    assert "Traceback" in run("check", LOG_22, "-v", code=70).err


@pytest.mark.parametrize("name", ["a.cpp", "include/b.h", "CMakeLists.txt", "sub/meson.build", "Makefile"])
def test_an_output_never_replaces_a_source_or_a_build_file(name):
    write_budget()
    write(name, "mine\n")
    Path("link").symlink_to(name)
    for output in (name, "link"):
        assert "did not write" in run("suppress", "--format", "pragma", "-o", output, code=2).said
    assert Path(name).read_text() == "mine\n"
    write(name, "")
    for form in ("pragma", "cmake"):
        run("suppress", "--format", form, "-o", name)
        assert f"--format {form}" in Path(name).read_text()
