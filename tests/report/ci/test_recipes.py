"""The GitHub action, and the manual's recipes, run on a real build as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from report.ci.workflow import INSTALL, ON_PATH, STEPS, Runner, bash, expand, succeed
from support import (
    BUDGET,
    EXECUTABLE,
    LOG_22,
    LOG_23,
    REPOSITORY,
    commit,
    need,
    run,
    tool,
    warning,
    write,
    write_budget,
    write_log,
)

MANUAL = "".join((REPOSITORY / f"docs/{part}/ci.md").read_text() for part in ("guides", "reference"))
*GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
WORKFLOWS = {workflow["name"]: workflow["jobs"] for workflow in map(yaml.safe_load, GITHUB)}
SOURCE = "int main() {\n  int old;\n}\n"
WORSE = "int main() {\n  int old;\n  int added;\n}\n"


def python_without_pip(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(Path(folder, "bin/python").absolute())


def install(folder, python="", **environment):
    return bash(
        INSTALL["run"],
        INPUT_PYTHON=python,
        RUNNER_TEMP=str(folder),
        GITHUB_ACTION_PATH=str(REPOSITORY),
        **environment,
    )


@pytest.fixture
def runner(tmp_path_factory):
    """With this checkout's warnbudget in place of an installation, which one test makes."""
    temp = tmp_path_factory.mktemp("runner temp")
    (temp / "warnbudget/bin").mkdir(parents=True)
    write(temp / "warnbudget/bin/warnbudget", f'#!/bin/sh\nexec "{EXECUTABLE}" "$@"\n').chmod(0o755)
    return Runner(temp, tmp_path_factory.mktemp("caches"))


@pytest.fixture
def project():
    for program in ("cmake", "ninja", "clang++-22", "g++"):
        need(program)
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_compile_options(-Wall)\nadd_executable(p a.cpp)\n",
    )
    write(".gitignore", "build\n*.log\n*.json\n*.md\n.warnbudget-cache\n")
    write("a.cpp", SOURCE)


def start_with_one_lane():
    succeed(
        "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && warnbudget init -p build",
        CXX="clang++-22",
    )
    commit()


def with_of(steps):
    return next(step["with"] for step in steps if step.get("uses") == "OWNER/warnbudget@main")


def test_the_action_installs_apart_from_the_project_and_takes_names_as_text(runner):
    code, output = install(runner.temp, python_without_pip(runner.temp / "bare"))
    assert code == 0, output
    run("init", LOG_22)
    write("logs/$(touch hit) one.log", LOG_23.read_text())
    write("yaml.py", "raise SystemExit(99)")
    inputs = {"log": "logs/*.log\n", "arguments": "--report=html=my report.html\n--strict"}
    code, output = runner.action(inputs, PYTHONPATH=".")
    assert (code, "::error file=examples/tiles/" in output) == (3, True)
    assert "AVALANCHE" in Path("summary.md").read_text()
    assert Path("my report.html").exists()
    assert not Path("hit").exists()
    installed = f"{runner.temp}/warnbudget/bin/warnbudget"
    assert "warnbudget_suppress" in tool(installed, "suppress", "--format", "cmake")
    assert list(runner.temp.rglob("warnbudget/py.typed"))


def test_the_action_says_what_it_needs(tmp_path):
    code, output = install(tmp_path, PATH=str(tmp_path))
    assert code == 2
    assert re.fullmatch(r"::error .* is Python 3.10 or later. Run actions/setup-python .*\n", output)


@pytest.mark.parametrize(
    ("inputs", "code"),
    [
        ({"log": "absent/*.log"}, 2),
        ({"log": str(LOG_22), "config": "absent"}, 2),
        ({"log": str(LOG_22), "config": "default"}, 0),
        ({"log": str(LOG_22), "command": "fix"}, 2),
        ({}, 2),
    ],
)
def test_the_actions_exit_code(runner, inputs, code):
    run("init", LOG_22)
    assert runner.action(inputs)[0] == code
    assert runner.saved == []


@pytest.mark.parametrize("inputs", [{"log": "my logs/**/*.log"}, {"lanes": "default=my logs/**/*.log"}])
def test_two_stars_reach_any_depth(runner, inputs):
    write_budget("flags: {shadow: 2}")
    for line, name in enumerate(("a.log", "x/b.log", "x/y/c.log"), 1):
        write_log(warning("shadow", line), name=f"my logs/{name}")
    assert "3 sites, budget 2" in runner.action(inputs)[1]


# It keeps the comments in comments.json, and answers as `gh api` does.
GH = """\
import argparse, json, os, pathlib, re, subprocess, sys
parser = argparse.ArgumentParser()
for name in ("api", "path", "--method", "--jq", "--field"):
    parser.add_argument(name)
for name in ("--paginate", "--silent"):
    parser.add_argument(name, action="store_true")
given, file = parser.parse_args(), pathlib.Path("comments.json")
comments = json.loads(file.read_text())
if given.method and not os.environ["GH_TOKEN"].startswith("may-write"):
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")
if given.method == "PATCH":
    comments[int(re.fullmatch(r"repos/org/lib/issues/comments/(.+)", given.path)[1])]["body"] = sys.stdin.read()
elif given.path != "repos/org/lib/issues/7/comments":
    sys.exit("gh: Not Found (HTTP 404)")
elif given.method == "POST":
    author = {"type": "User" if os.environ["GH_TOKEN"] == "may-write-as-a-person" else "Bot"}
    comments.append({"id": len(comments), "user": author, "body": sys.stdin.read()})
else:
    for start in range(0, len(comments) if given.paginate else 1, 30):
        subprocess.run(["jq", "-r", given.jq], input=json.dumps(comments[start : start + 30]), text=True, check=True)
file.write_text(json.dumps(comments))
"""
PULL_REQUEST = {
    "github.event.pull_request.number": "7",
    "github.base_ref": "main",
    "github.ref_name": "7/merge",
    "github.token": "may-write",
}
PUSH = {"github.ref_name": "main"}


@pytest.fixture
def comments(tmp_path_factory):
    """The variables that put the stand-in for gh on PATH. The pull request starts with 35 comments."""
    need("jq")
    folder = tmp_path_factory.mktemp("gh")
    write(folder / "gh", f"#!{sys.executable}\n{GH}").chmod(0o755)
    write("comments.json", json.dumps([{"id": number, "body": "warnbudget?"} for number in range(35)]))
    return {"PATH": f"{folder}{os.pathsep}{ON_PATH}", "GITHUB_REPOSITORY": "org/lib"}


def new_comments():
    return [comment["body"] for comment in json.loads(Path("comments.json").read_text())[35:]]


def test_the_action_keeps_one_comment_up_to_date(runner, comments):
    run("init", LOG_22)
    for log, code, words in (
        (LOG_23, 3, "AVALANCHE"),
        (LOG_22, 0, "PASS"),
        ("absent.log", 2, "could not check"),
    ):
        assert runner.action({"log": log, "comment": True}, PULL_REQUEST, **comments)[0] == code
        [comment] = new_comments()
        assert words in comment
    runner.action({"log": LOG_22, "comment": True}, PULL_REQUEST | {"github.job": "other"}, **comments)
    assert len(new_comments()) == 2


def test_a_persons_comment_is_updated_only_with_a_persons_token(runner, comments):
    run("init", LOG_22)
    as_a_person = {"log": LOG_22, "comment": True, "token": "may-write-as-a-person"}
    for _ in range(2):
        runner.action(as_a_person, PULL_REQUEST, **comments)
    runner.action({"log": LOG_23, "comment": True}, PULL_REQUEST, **comments)
    persons, bots = new_comments()
    assert ("PASS" in persons, "AVALANCHE" in bots) == (True, True)


@pytest.mark.parametrize(
    ("inputs", "context", "has_notice"),
    [
        ({"comment": True}, PULL_REQUEST | {"github.token": "of-a-fork"}, True),
        ({"comment": True}, {}, False),
        ({}, PULL_REQUEST, False),
    ],
)
def test_the_action_does_without_a_comment(runner, comments, inputs, context, has_notice):
    run("init", LOG_22)
    code, output = runner.action({"log": LOG_22, **inputs}, context, **comments)
    assert (code, "No comment was written" in output, new_comments()) == (0, has_notice, [])


@pytest.mark.usefixtures("project")
def test_the_action_keeps_its_cache_even_when_the_check_fails(runner):
    start_with_one_lane()
    tool("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    inputs = with_of(WORKFLOWS["Code scanning"]["warnings"]["steps"])
    assert runner.action(inputs, PUSH)[0] == 0
    write("a.cpp", WORSE)
    code, output = runner.action(inputs, PULL_REQUEST)
    assert (code, re.findall(r"::error file=a.cpp,line=(\d)", output)) == (1, ["3"])
    assert Path("warnings.sarif").exists()
    assert set(re.findall(r"(\d+) compiled", runner.action(inputs, PULL_REQUEST)[1])) == {"0"}
    runner.action(inputs | {"cache": "mine"}, PULL_REQUEST)
    assert (len(runner.saved), bool(list(Path("mine").iterdir()))) == (3, True)


def run_job(runner, job, context, **environment):
    """Artifacts stay where they are, since all the jobs share this folder. Returns the job's exit code."""
    for step in job["steps"]:
        if "run" in step:
            succeed(expand(step["run"], context))
        elif step["uses"].startswith("OWNER/") and (
            code := runner.action(step["with"], context, **environment)[0]
        ):
            return code
    return 0


@pytest.mark.usefixtures("project")
def test_the_guides_workflow_gates_comments_and_lowers_three_lanes(runner, comments, tmp_path_factory):
    jobs = WORKFLOWS["Warnings"]
    lanes = {"debug": ("clang++-22", "Debug"), "release": ("clang++-22", "Release"), "gcc": ("g++", "Debug")}
    presets = [
        {"name": name, "binaryDir": f"build/{name}", "generator": "Ninja"}
        | {
            "cacheVariables": {
                "CMAKE_CXX_COMPILER": compiler,
                "CMAKE_BUILD_TYPE": kind,
                "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
            }
        }
        for name, (compiler, kind) in lanes.items()
    ]
    write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))
    for name in lanes:
        tool("cmake", "--preset", name)
    run("init", *(f"--lane={name}=build/{name}" for name in lanes))
    run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "quiet.cmake", "--remember")
    commit()
    remote = tmp_path_factory.mktemp("remote")
    succeed(f"git init -q --bare {remote} && git remote add origin {remote} && git push -qu origin main")

    def survey(context):
        for lane in jobs["survey"]["strategy"]["matrix"]["lane"]:
            assert run_job(runner, jobs["survey"], context | {"matrix.lane": lane}) == 0

    write("a.cpp", "int main() {\n  int old; // touched\n#ifdef NDEBUG\n  int added;\n#endif\n}\n")
    commit()
    survey(PULL_REQUEST)
    assert run_job(runner, jobs["check"], PULL_REQUEST, **comments) == 1
    [comment] = new_comments()
    assert re.search(r"New sites\*\*\n\n- `a.cpp:4:7` .* `release`\n\n", comment), comment
    write("a.cpp", "int main() {}\n")
    commit()
    succeed("git push -q")
    survey(PUSH)
    assert run_job(runner, jobs["check"], PUSH) == 0
    assert run_job(runner, jobs["lower"], PUSH) == 0
    assert lane_counts() == [0, 0, 0]
    assert tool("git", "-C", remote, "show", "--name-only", "--format=", "main").split() == [
        str(BUDGET),
        "quiet.cmake",
    ]
    Path("snapshots/gcc.json").unlink()
    assert run_job(runner, jobs["check"], PUSH) == 4


def in_each_lane(script, matrix):
    for variables in matrix:
        shutil.rmtree("build", ignore_errors=True)
        succeed(script, **variables)


def lane_counts():
    return [
        lane["flags"].get("-Wunused-variable", 0)
        for lane in yaml.safe_load(BUDGET.read_text())["configs"].values()
    ]


@pytest.mark.usefixtures("project")
def test_the_gitlab_pipeline_names_a_merge_requests_site():
    jobs = yaml.safe_load(GITLAB)
    survey, gate, lower = ("\n".join(jobs[name]["script"]) for name in ("survey", "gate", "lower"))
    matrix = jobs["survey"]["parallel"]["matrix"]
    assert "merge_request_event" in str(jobs["workflow"]["rules"])
    in_each_lane(f'{jobs["survey"]["script"][0]}; warnbudget init -p build --config "$LANE"', matrix)
    in_each_lane(survey, matrix)
    commit()
    base = tool("git", "rev-parse", "HEAD").strip()
    succeed(gate)
    write("a.cpp", WORSE)
    commit()
    in_each_lane(survey, [lane | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base} for lane in matrix])
    assert bash(gate, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)[0] == 1
    entries = json.loads(Path("quality.json").read_text())
    assert {entry["location"]["lines"]["begin"]: entry["severity"] for entry in entries} == {
        2: "minor",
        3: "major",
    }
    write("a.cpp", "int main() {}\n")
    in_each_lane(survey, matrix)
    succeed(lower)
    assert lane_counts() == [0, 0]


@pytest.mark.usefixtures("project")
def test_the_jenkins_steps_on_a_workspace_that_stays():
    gate, lower = re.findall(r"sh '''(.*?)'''", MANUAL, re.S)
    start_with_one_lane()
    succeed(gate)
    succeed(gate)
    write("a.cpp", WORSE)
    assert [bash(gate)[0], bash(gate)[0]] == [1, 1]
    write("a.cpp", "int main() {}\n")
    succeed(f"{gate}\n{lower}")
    assert "-Wunused-variable: 0" in BUDGET.read_text()


@pytest.mark.usefixtures("project")
def test_the_nightly_audit():
    need("clang++-23")
    start_with_one_lane()
    succeed(
        "\n".join(step["run"] for step in WORKFLOWS["Nightly, on the next compiler"]["next"]["steps"][2:])
    )
    assert "0 new sites" in Path("summary.md").read_text()


@pytest.mark.parametrize("workflow", GITHUB, ids=lambda workflow: workflow.split("\n")[0])
def test_actionlint_accepts_the_action_and_each_recipe(workflow):
    write("warnbudget/action.yml", (REPOSITORY / "action.yml").read_text())
    write(".github/workflows/w.yml", workflow.replace("OWNER/warnbudget@main", "./warnbudget"))
    tool("git", "init", "-q")
    assert tool("actionlint") == ""


def test_gitlabs_schema_accepts_its_recipe():
    tool(sys.executable, "-m", "check_jsonschema", "--builtin-schema", "gitlab-ci", write("ci.yml", GITLAB))


@pytest.mark.parametrize(
    "step", [step for step in (INSTALL, *STEPS) if "run" in step], ids=lambda step: step["name"]
)
def test_the_actions_scripts_take_inputs_only_as_variables_and_pass_shellcheck(step):
    assert "${{" not in step["run"]
    assert tool("shellcheck", "--shell=bash", write("step.sh", step["run"])) == ""
