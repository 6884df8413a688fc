"""The loop as a developer meets it: the manual's commands, a terminal, and pre-commit."""

import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from support import EXECUTABLE, REPOSITORY, c_project, commit, need, run, tool, unused, write, write_database

ON_PATH = {"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}
PAGE = (REPOSITORY / "docs/reference/build-folders.md").read_text()


def test_the_page_s_commands():
    c_project(2, "clang-19")
    need("clang++-23")
    write(".gitignore", "build\n*.json\n")
    commit()
    tool("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    output = tool("bash", "-ec", "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)), env=ON_PATH)
    assert output.count("PASS  2 sites") == 3
    assert "At the merge base: 2 files: 0 compiled, 2 from the cache" in output


def test_since_names_a_warning_that_the_change_caused_in_another_file():
    write("config.h", "#define TRACE(x) (void)(x)\n")
    write("a.c", '#include "config.h"\nvoid a(void) {\n    int depth = 1;\n    TRACE(depth);\n}\n')
    unused("b.c", "old")
    write_database(*(f"{need('gcc')} -Wall -c {name}" for name in ("a.c", "b.c")))
    run("init", "-p", ".")
    commit()
    write("config.h", "#define TRACE(x)\n")
    write("b.c", "\nvoid b(void)\n{\n    int old;\n}\n")
    verdict = run("check", "-p", ".", "--since", "HEAD", "--format", "json", code=1).json
    assert [(site["path"], site["line"]) for site in verdict["new_sites"]] == [("a.c", 3)]


def test_a_budget_with_a_back_end_flag_generates_code():
    write("a.c", "void use(char *);\nvoid f(void) { char big[4000]; use(big); }\n")
    write_database(f"{need('clang-22')} -Wframe-larger-than=100 -c a.c")
    run("init", "-p", ".", "--codegen")
    write("a.c", Path("a.c").read_text() + "void g(void) { char big[4000]; use(big); }\n")
    assert "-Wframe-larger-than" in run("check", "-p", ".", code=1).out


def test_a_terminal_shows_a_bar_with_the_step_and_the_units_done():
    write_database(f"{need('clang-19')} -c {unused('a.c')}")
    ours, theirs = pty.openpty()
    command = [EXECUTABLE, "survey", "-p", ".", "-o", "s.json"]
    subprocess.run(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = b""
    while b"1 compiled" not in shown:
        shown += os.read(ours, 1 << 16)
    assert re.search(rb"Compiling.*0 of 1, .* so far", shown)


def test_pre_commit_refuses_a_new_warning_and_its_retry(tmp_path_factory, monkeypatch):
    hooks = tmp_path_factory.mktemp("hooks")
    shutil.copytree(REPOSITORY / "src", hooks / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, hooks)
    with monkeypatch.context() as inside:
        inside.chdir(hooks)
        commit()
    config = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", PAGE, re.S)[0])
    config["repos"][0] |= {"repo": str(hooks), "rev": tool("git", "-C", hooks, "rev-parse", "HEAD").strip()}
    write(".pre-commit-config.yaml", yaml.safe_dump(config))
    write(".gitignore", "build\n")
    write_database(f"{need('clang-19')} -Wall -c {unused('a.c', 'old').absolute()}", directory="build")
    run("init", "-p", "build")
    commit()
    tool(sys.executable, "-m", "pre_commit", "install")

    def attempt(succeeds):
        return tool(
            "git",
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.invalid",
            "commit",
            "-m",
            "m",
            succeeds=succeeds,
        )

    tool("git", "add", unused("a.c", "old", "fresh"))
    assert "unused variable 'fresh'" in attempt(False)
    unused("a.c", "old")  # What is committed is still the staged file.
    assert "unused variable 'fresh'" in attempt(False)
    tool("git", "add", unused("a.c"))
    assert "Passed" in attempt(True)
