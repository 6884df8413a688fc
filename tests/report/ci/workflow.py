"""A small stand-in for GitHub's runner. It runs the steps of action.yml, and of the manual's workflows."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import yaml
from support import EXECUTABLE, REPOSITORY, need

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
INSTALL, *STEPS = ACTION["runs"]["steps"]
ON_PATH = f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"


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


def evaluate(expression, context):
    """GitHub's expression language, as far as these files use it. A name that is not set is empty."""
    python = expression.strip("${} ").replace("cancelled()", "False")
    python = re.sub(
        r"'[^']*'|([a-z]+\.[\w.-]+)",
        lambda found: repr(context.get(found[1], "")) if found[1] else found[0],
        python,
    )
    return eval(re.sub(r"!(?!=)", " not ", python).replace("&&", " and ").replace("||", " or ").strip())


def expand(text, context):
    if isinstance(text, bool):
        return json.dumps(text)
    return re.sub(r"\${{(.*?)}}", lambda found: expand(evaluate(found[1], context), context), str(text))


class Runner:
    """`temp` is where the action is installed. `store` holds what actions/cache has saved."""

    def __init__(self, temp, store):
        self.temp, self.store, self.saved = temp, store, []

    def action(self, inputs, context=(), **environment):
        """Returns the first exit code that is not 0, and the output."""
        assert inputs.keys() <= ACTION["inputs"].keys()
        context = {
            "runner.temp": str(self.temp),
            "github.job": "job",
            "github.run_id": str(len(self.saved)),
            **dict(context),
        }
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = expand(inputs.get(name, declared["default"]), context)
        shutil.rmtree(self.temp / "warnbudget/cache", ignore_errors=True)
        code, output = 0, ""
        for step in STEPS:
            condition = step.get("if", "True")
            if evaluate(condition, context) and (code == 0 or "cancelled()" in condition):
                step_code, step_output, outputs = self._step(step, context, environment)
                context |= {
                    f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()
                }
                code, output = code or step_code, output + step_output
        assert expand(ACTION["outputs"]["exit-code"]["value"], context) == str(code), output
        return code, output

    def _step(self, step, context, environment):
        if "uses" in step:
            given = {name: expand(value, context) for name, value in step["with"].items()}
            return 0, "", self._restore(given) if "restore" in step["uses"] else self._save(given)
        outputs = self.temp / "outputs"
        outputs.write_text("")
        variables = {name: expand(value, context) for name, value in step["env"].items()}
        code, output = bash(
            step["run"], **variables, **environment, RUNNER_TEMP=str(self.temp), GITHUB_OUTPUT=str(outputs)
        )
        return code, output, dict(line.split("=") for line in outputs.read_text().splitlines())

    def _restore(self, given):
        if earlier := [
            index for index, key in enumerate(self.saved) if key.startswith(given["restore-keys"])
        ]:
            shutil.copytree(self.store / str(earlier[-1]), given["path"])
        return {"cache-primary-key": given["key"]}

    def _save(self, given):
        assert given["key"] not in self.saved, "GitHub never replaces a cache"
        shutil.copytree(given["path"], self.store / str(len(self.saved)))
        self.saved.append(given["key"])
        return {}
