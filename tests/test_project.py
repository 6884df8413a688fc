"""The things that ship beside the code: the manual's commands, the package and the GitHub Action."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from support import EXAMPLE, EXECUTABLE, LOG_22, LOG_23, REPOSITORY, need, run, tool, write

import warnbudget

ON_PATH = {"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text(), re.S)


def test_the_readmes_screen_is_real(monkeypatch):
    command, screen = blocks("README.md", "console")[0].split("\n", 1)
    monkeypatch.chdir(REPOSITORY)
    assert run(*command.split()[2:], code=3).out == screen


def test_the_readmes_commands():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    tool("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER={need('clang++-22')}")
    assert "PASS  4 sites" in tool("bash", "-ec", blocks("README.md", "sh")[1], env=ON_PATH)


def test_the_bump_pages_commands():
    for program in ("clang++-22", "clang++-23", "cmake", "ninja"):
        need(program)
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    output = tool("bash", "-ec", "".join(blocks("docs/llvm-bump.md", "sh")), env=ON_PATH)
    assert "11 new sites, 0 fixed" in output
    assert "PASS  4 sites" in output


def test_the_examples_logs_are_what_its_script_records():
    shutil.copytree(EXAMPLE, "tiles")
    for compiler in ("clang++-19", "clang++-22", "clang++-23", "g++"):
        need(compiler)
    tool("sh", "tiles/record.sh")
    for log in (EXAMPLE / "logs").iterdir():
        fresh, stored = (warnbudget.read_logs(each).sites for each in (f"tiles/logs/{log.name}", log))
        assert [site.key for site in fresh] == [site.key for site in stored]


def test_the_python_example(capsys):
    run("init", LOG_22)
    shutil.copy(LOG_23, "build.log")
    exec(blocks("docs/json.md", "python")[0])
    assert "-Wlifetime-safety-intra-tu-suggestions 7 0 new-flag" in capsys.readouterr().out
    assert all(f"`{name}" in (REPOSITORY / "docs/json.md").read_text() for name in warnbudget.__all__)


def test_the_action_installs_the_package_and_runs_it_outside_the_checkout():
    run("init", LOG_22)
    write("logs/$(touch hit) one.log", LOG_23.read_text())
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(Path("runner").resolve()),
        "GITHUB_ACTION_PATH": str(REPOSITORY),
        "GITHUB_STEP_SUMMARY": "summary.md",
        "GITHUB_OUTPUT": "outputs",
        "INPUT_LOG": "logs/*.log\n",
        "INPUT_BUDGET": "",
        "INPUT_SINCE": "",
        "INPUT_ARGUMENTS": "--report=html=my report.html\n--strict",
    }
    install, gate = (["-eo", "pipefail", "-c", step["run"]] for step in ACTION["runs"]["steps"])
    assert "${{" not in install[-1] + gate[-1]
    tool("bash", *install, env=environment)
    assert "::error file=examples/tiles/" in tool("bash", *gate, env=environment, succeeds=False)
    assert "AVALANCHE" in Path("summary.md").read_text()
    assert Path("my report.html").exists()
    assert not Path("hit").exists()
    tool("bash", *gate, env=environment | {"INPUT_LOG": "absent/*.log"}, succeeds=False)
    assert Path("outputs").read_text() == "exit-code=3\nexit-code=2\n"
    assert "warnbudget_suppress" in tool("runner/warnbudget/bin/warnbudget", "suppress", "--format", "cmake")
    assert list(Path("runner").rglob("warnbudget/py.typed"))


@pytest.mark.parametrize(
    "workflow",
    [each for each in blocks("docs/ci.md", "yaml") if "runs-on" in each],
    ids=lambda each: each.split("\n")[0],
)
def test_actionlint_accepts_the_action_and_each_recipe(workflow):
    write("warnbudget/action.yml", (REPOSITORY / "action.yml").read_text())
    write(".github/workflows/w.yml", workflow.replace("OWNER/warnbudget@main", "./warnbudget"))
    tool("git", "init", "-q")
    assert tool("actionlint") == ""


def test_shellcheck_accepts_the_actions_scripts():
    for step in ACTION["runs"]["steps"]:
        assert tool("shellcheck", "--shell=bash", write("step.sh", step["run"])) == ""
