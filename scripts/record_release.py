"""Record what an installed release answers, for tests/test_compatibility.py to hold later ones to.

usage: RELEASE/bin/python scripts/record_release.py > tests/data/release-VERSION.json
"""

import dataclasses
import inspect
import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from click.testing import CliRunner

import warnbudget
from warnbudget.cli.main import main

REPOSITORY = Path(__file__).resolve().parent.parent
SHAPES = """ansi-osc8 bazel clang-cl docker-buildx flag-forms gitlab-timestamps
hip-occupancy hip-per-arch-repeat hip-wrapped-flag lifetime-werror msbuild-clangcl no-location pip-indent
therock-label xcode"""
# In order, as each may need what those before it wrote.
COMMANDS = [
    *(f"parse shapes/{name}.log --format json" for name in SHAPES.split()),
    "parse version-1/snapshot.json --format json",
    "parse clang-22.log --format json",
    "parse clang-23-werror.log --format json",
    "parse clang-23.log --flag unused-parameter --target gfx90a --format json",
    "parse clang-23.log --format csv",
    "parse absent.log",
    "check clang-22.log",
    "init clang-23-werror.log",
    "init clang-22.log --per-file -o -",
    "init clang-22.log",
    "init clang-22.log",
    *(f"check clang-{name}.log --format json" for name in ("22", "23", "23-werror")),
    "check clang-22.log --target gfx90a --strict --format json",
    "check clang-23.log --baseline clang-22.log --fail-on-new --format json",
    "check version-1/snapshot.json --format json",
    "check shapes/bazel.log --allow-incomplete --format json",
    "check clang-23.log --format gitlab",
    "audit clang-22.log clang-23.log --format json",
    "audit clang-23.log clang-22.log --format json",
    "audit clang-22.log clang-23-werror.log --format json",
    "explain -Wunused-variable --format json",
    "explain --from clang-22 --to clang-23 --format json",
    "suppress clang-23.log --format json",
    "suppress clang-23.log --compiler clang-23",
    "suppress -b version-1/budget.yaml --format json",
    "update clang-23.log",
    "update clang-23-werror.log --accept-new --reason bump",
    "update clang-23.log --accept-new --reason bump",
    "suppress clang-23.log --flag unused-parameter --save --reason noise --format json",
    "check clang-23.log --strict --format json",
    "init clang-22.log --config old -o lanes.yaml",
    "init gcc-12.log --config gcc -o lanes.yaml",
    "check --lane old=clang-22.log --lane gcc=gcc-12.log -b lanes.yaml --format json",
    "check --lane old=clang-23.log --lane gcc=gcc-12.log -b lanes.yaml --format json",
    "update clang-23.log --config old --accept-new --reason bump -b lanes.yaml",
    "update --drop-config gcc -b lanes.yaml",
    "explain -Wunused-parameter -b lanes.yaml --format json",
    "suppress -b version-2/budget.yaml --format json",
    "parse clang-23.log --by directory --format json",
    "parse clang-23.log --format gcc",
    "survey -p build -o built.json",
    "parse built.json --format json",
    "check -p build -b built.yaml --format json",
    "prune -p build -b built.yaml --format json",
    "suppress -p build -b built.yaml --flag unused-variable --format json",
    "fix -p build -b built.yaml --with gcc --format json",
    "update -p build -b built.yaml",
    "check -p build -b built.yaml --strict --format json",
    "init --lane only=build -b bare.yaml",
    "check -b bare.yaml --all-lanes --format json",
    "prove -b bare.yaml --patch cleanup.patch --format json",
    "bump clang-22 --reason upgrade -b bare.yaml --dry-run --format json",
]
# A project with a warning that has a fix-it, one that has none, and an option that hides nothing.
PROJECT = {
    "a.c": "int a(int n) {\n    int idle;\n    return n;;\n}\n",
    "cleanup.patch": "--- a/a.c\n+++ b/a.c\n@@ -2 +1,0 @@\n-    int idle;\n",
    "built.yaml": "version: 1\ncompiler: clang-19\nunits: 1\n"
    "flags:\n  -Wextra-semi-stmt: 1\n  -Wunused-variable: 1\n",
}
COMPILE = "clang-19 -Wall -Wextra-semi-stmt -Wno-unused-label -c a.c"
# The Python interface's results, in order. Each is evaluated with the names of `warnbudget`.
CALLS = [
    "init('clang-22.log', 'python.yaml')",
    "read_logs('clang-23.log')",
    "load_budget('version-1/budget.yaml')",
    "check('clang-23.log', budget='python.yaml', baseline=['clang-22.log'])",
    "judge(read_logs('clang-23.log'), load_budget('python.yaml'))",
    "audit(read_logs('clang-22.log'), read_logs('clang-23.log'))",
    "select_sites(read_logs('clang-23.log'), by='directory')",
    "suppress('clang-23.log', budget='python.yaml')",
    "update('clang-23.log', budget='python.yaml', accept_new=True, reason='bump')",
    "merge_budgets('python.yaml', 'python.yaml', 'python.yaml')",
    "prune(Build('build'), budget='built.yaml')",
    "suppress(Build('build'), budget='built.yaml', flags=['unused-variable'], verify=True)",
    "fix(Build('build'), budget='built.yaml', write=False)",
    "prove(Build('build'), budget='built.yaml', patch='cleanup.patch')",
    "bump('clang-22', reason='upgrade', budget='built.yaml', builds=['build'], dry_run=True)",
]


def lay_out() -> None:
    for folder in ("shapes", "version-1", "version-2"):
        shutil.copytree(REPOSITORY / "tests/data" / folder, folder)
    shutil.copytree(REPOSITORY / "examples/tiles/logs", ".", dirs_exist_ok=True)
    for name, text in PROJECT.items():
        Path(name).write_text(text)
    Path("build").mkdir()
    database = [{"directory": os.getcwd(), "file": "a.c", "command": COMPILE}]
    Path("build/compile_commands.json").write_text(json.dumps(database))


def answer(command: str) -> dict:
    """Screens are for people, so only what a script would read is kept."""
    result = CliRunner().invoke(main, shlex.split(command))
    named = [word for word in command.split() if word.endswith(".yaml")]
    budget = Path(named[0] if named else "budgets/default.yaml")
    found = {"command": command, "exit": result.exit_code}
    if any(word in command for word in ("--format json", "--format gitlab")):
        found["json"] = json.loads(_without_patch_versions(result.stdout))
    elif any(word in command for word in ("--format", "-o -", "suppress")):
        found["text"] = result.stdout
    if command.startswith(("init", "update")) or "--save" in command:
        found["budget"] = _without_patch_versions(budget.read_text()) if budget.exists() else None
    return found


def _without_patch_versions(text: str) -> str:
    """An update of the machine's clang from 19.1.7 to 19.1.8 must not change the answers."""
    return re.sub(r'(compiler_version"?: "\d+)[^"]*', r"\1", text)


def options() -> dict:
    context = click.Context(main)
    return {
        name: {
            spelling: {
                "flag": getattr(option, "is_flag", False),
                "choices": list(getattr(option.type, "choices", [])),
            }
            for option in main.get_command(context, name).params
            if isinstance(option, click.Option)
            for spelling in option.opts
        }
        for name in main.list_commands(context)
    }


def interface() -> dict:
    """Each public name's parameters in order, and a class's attributes."""
    found = {}
    for name in warnbudget.__all__:
        value = getattr(warnbudget, name)
        has_signature = dataclasses.is_dataclass(value) or inspect.isfunction(value)
        parameters = inspect.signature(value).parameters.values() if has_signature else ()
        found[name] = {
            "parameters": [f"{parameter.name} {parameter.kind.name}" for parameter in parameters],
            "attributes": [name for name in vars(value) if not name.startswith("_")],
        }
    return found


def results() -> dict:
    """For each call, the attributes of its result and of the records in it, such as `lanes.verdict`."""
    names = {name: getattr(warnbudget, name) for name in warnbudget.__all__}
    return {call: sorted(_attributes(eval(call, dict(names)), depth=2)) for call in CALLS}


def _attributes(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if type(value) in (list, tuple):
        value = next(iter(value), None)
    if depth == 0 or not type(value).__module__.startswith("warnbudget"):
        return
    inherited = {*dir(tuple), *(dir(str) if isinstance(value, str) else ())}
    for name in dir(value):
        # Below the result itself, only data counts: the methods there are internal.
        if not (name.startswith("_") or name in inherited or (depth == 1 and callable(getattr(value, name)))):
            yield name
            yield from (f"{name}.{inner}" for inner in _attributes(getattr(value, name), depth - 1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        lay_out()
        answers = ",\n".join(json.dumps(answer(command)) for command in COMMANDS)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        lay_out()
        head = json.dumps({"options": options(), "interface": interface(), "results": results()})[:-1]
    print(f'{head},\n"answers": [\n{answers}\n]}}')
