"""The GitHub action, and the recipes in docs/guides/ci.md, run on a real build as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import BUDGET, EXECUTABLE, LOG_22, LOG_23, REPOSITORY, commit, need, run, tool, write

MANUAL = (REPOSITORY / "docs/guides/ci.md").read_text()
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]
*GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
WORKFLOWS = {each["name"]: each["jobs"] for each in map(yaml.safe_load, GITHUB)}
ON_PATH = f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"
SOURCE = "int main() {\n  int old;\n}\n"
WORSE = "int main() {\n  int old;\n  int added;\n}\n"


def bash(script, **environment):
    done = subprocess.run(
        [need("bash"), "-eo", "pipefail", "-c", script],
        env={**os.environ, "PATH": ON_PATH, "GITHUB_STEP_SUMMARY": "summary.md", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return done.returncode, done.stdout


def succeed(script, **environment):
    code, output = bash(script, **environment)
    assert code == 0, output


def action_step(step, runner, inputs, **environment):
    assert inputs.keys() <= ACTION["inputs"].keys()
    given = {
        name: inputs.get(re.fullmatch(r"\${{ inputs\.(\w+) }}", value)[1], "")
        for name, value in step["env"].items()
    }
    paths = {"RUNNER_TEMP": str(runner), "GITHUB_ACTION_PATH": str(REPOSITORY), "GITHUB_OUTPUT": "outputs"}
    return bash(step["run"], **given, **paths, **environment)


def python_without_pip(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(Path(folder, "bin/python").absolute())


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner temp")
    code, output = action_step(INSTALL, folder, {"python": python_without_pip(folder / "bare")})
    assert code == 0, output
    return folder


@pytest.fixture
def project():
    for program in ("cmake", "ninja", "clang++-22", "g++"):
        need(program)
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_compile_options(-Wall)\nadd_executable(p a.cpp)\n",
    )
    write(".gitignore", "build\n*.log\n*.json\n.warnbudget-cache\n")
    write("a.cpp", SOURCE)


def start_with_one_lane():
    succeed(
        "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && warnbudget init -p build",
        CXX="clang++-22",
    )
    commit()
    return tool("git", "rev-parse", "HEAD").strip()


def with_of(steps):
    return next(step["with"] for step in steps if step.get("uses") == "OWNER/warnbudget@main")


def test_the_action_runs_apart_from_the_project_and_takes_names_as_text(runner):
    run("init", LOG_22)
    write("logs/$(touch hit) one.log", LOG_23.read_text())
    write("yaml.py", "raise SystemExit(99)")
    inputs = {"log": "logs/*.log\n", "arguments": "--report=html=my report.html\n--strict"}
    assert "::error file=examples/tiles/" in action_step(CHECK, runner, inputs, PYTHONPATH=".")[1]
    assert "AVALANCHE" in Path("summary.md").read_text()
    assert Path("my report.html").exists()
    assert not Path("hit").exists()
    action_step(CHECK, runner, {"log": "absent/*.log"})
    action_step(CHECK, runner, {"log": str(LOG_22), "config": "absent"})
    action_step(CHECK, runner, {"log": str(LOG_22), "config": "default"})
    action_step(CHECK, runner, {})
    assert re.findall(r"exit-code=(\d)", Path("outputs").read_text()) == ["3", "2", "2", "0", "2"]
    assert "warnbudget_suppress" in tool(
        f"{runner}/warnbudget/bin/warnbudget", "suppress", "--format", "cmake"
    )
    assert list(runner.rglob("warnbudget/py.typed"))


def test_the_action_says_what_it_needs(tmp_path):
    code, output = action_step(INSTALL, tmp_path, {}, PATH=str(tmp_path))
    assert code == 2
    assert re.fullmatch(r"::error .* is Python 3.10 or later. Run actions/setup-python .*\n", output)


@pytest.mark.usefixtures("project")
def test_the_action_on_a_build_folder_with_a_cache(runner):
    base = start_with_one_lane()
    inputs = with_of(WORKFLOWS["The gate on a build folder"]["warnings"]["steps"])
    assert action_step(CHECK, runner, inputs | {"since": ""})[0] == 0
    assert "0 compiled" in action_step(CHECK, runner, inputs | {"since": ""})[1]
    assert list(Path(".warnbudget-cache").iterdir())
    write("a.cpp", WORSE)
    code, output = action_step(CHECK, runner, inputs | {"since": base})
    assert (code, re.findall(r"::error file=a.cpp,line=(\d)", output)) == (1, ["3"])
    assert Path("warnings.sarif").exists()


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
def test_the_github_matrix_gates_and_lowers_every_lane(runner):
    jobs = WORKFLOWS["Every lane"]
    matrix = [
        {name: lane[re.search(r"matrix\.(\w+)", value)[1]] for name, value in jobs["build"]["env"].items()}
        for lane in jobs["build"]["strategy"]["matrix"]["include"]
    ]
    build = jobs["build"]["steps"][1]["run"]
    in_each_lane(f'{build}; warnbudget init "$LANE.log" --config "$LANE"', matrix)
    write("a.cpp", WORSE)
    in_each_lane(build, matrix)
    assert action_step(CHECK, runner, with_of(jobs["gate"]["steps"]))[0] == 1
    assert Path("summary.md").read_text().count("**2 / 1**") == 2
    write("a.cpp", "int main() {}\n")
    in_each_lane(build, matrix)
    assert lane_counts() == [1, 1]
    succeed(jobs["lower"]["steps"][-2]["run"])
    assert lane_counts() == [0, 0]


@pytest.mark.usefixtures("project")
def test_the_gitlab_pipeline_names_a_merge_requests_site():
    jobs = yaml.safe_load(GITLAB)
    survey, gate, lower = ("\n".join(jobs[name]["script"]) for name in ("survey", "gate", "lower"))
    matrix = jobs["survey"]["parallel"]["matrix"]
    assert "merge_request_event" in str(jobs["workflow"]["rules"])
    in_each_lane(f'{survey}; warnbudget init "$LANE.json" --config "$LANE"', matrix)
    commit()
    base = tool("git", "rev-parse", "HEAD").strip()
    succeed(gate)
    write("a.cpp", WORSE)
    commit()
    in_each_lane(survey, matrix)
    assert bash(gate, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)[0] == 1
    entries = json.loads(Path("quality.json").read_text())
    assert {each["location"]["lines"]["begin"]: each["severity"] for each in entries} == {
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


@pytest.mark.parametrize("workflow", GITHUB, ids=lambda each: each.split("\n")[0])
def test_actionlint_accepts_the_action_and_each_recipe(workflow):
    write("warnbudget/action.yml", (REPOSITORY / "action.yml").read_text())
    write(".github/workflows/w.yml", workflow.replace("OWNER/warnbudget@main", "./warnbudget"))
    tool("git", "init", "-q")
    assert tool("actionlint") == ""


def test_gitlabs_schema_accepts_its_recipe():
    tool(sys.executable, "-m", "check_jsonschema", "--builtin-schema", "gitlab-ci", write("ci.yml", GITLAB))


@pytest.mark.parametrize("step", [INSTALL, CHECK], ids=lambda step: step["name"])
def test_the_actions_scripts_take_inputs_only_as_variables_and_pass_shellcheck(step):
    assert "${{" not in step["run"]
    assert tool("shellcheck", "--shell=bash", write("step.sh", step["run"])) == ""
