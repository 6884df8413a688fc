"""Counting the compiles that a command causes. Unlike times, counts are the same on every machine.

For example:
    with scratch_project():
        write("a.c", "void a(void) { int idle; }")
        write_database("build", counted("clang-19"), "-Wall", ["a.c"])
        run("init", "-p", "build")
        report_count("check, nothing changed", run("check", "-p", "build"), most=0)
"""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness import WARNBUDGET, report

CALLS_VARIABLE = "BENCHMARK_CALLS"
# Questions to the driver name no source of the project, and are not counted.
WRAPPER = f"""#!/bin/sh
case " $* " in
  *" -### "*) ;;
  *.c\\ * | *.cpp\\ * | *.hip\\ *) printf '%s\\n' "$*" >> "${CALLS_VARIABLE}" ;;
esac
exec {{}} "$@"
"""


class Counts(NamedTuple):
    compiles: int
    # Of those, the ones that went beyond -fsyntax-only.
    with_codegen: int
    # Runs of the preprocessor alone, which cost a small part of a compile.
    preprocessed: int
    output: str

    def plus(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


@contextlib.contextmanager
def scratch_project() -> Iterator[None]:
    """Work in an empty git checkout that has a cache of its own."""
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        os.environ["WARNBUDGET_CACHE"] = f"{scratch}/cache"
        os.environ[CALLS_VARIABLE] = f"{scratch}/calls"
        subprocess.run(["git", "init", "-q", f"{scratch}/project"], check=True)
        os.chdir(f"{scratch}/project")
        yield
        os.chdir(os.sep)


def write(path: str | Path, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def counted(compiler: str) -> str:
    """The path of a wrapper that counts the calls of this compiler, and has its name."""
    real = shutil.which(compiler) or sys.exit(f"{compiler} is not on PATH")
    wrapper = Path(os.environ[CALLS_VARIABLE]).with_name("bin") / compiler
    write(wrapper, WRAPPER.replace("{}", shlex.quote(real)))
    wrapper.chmod(0o755)
    return str(wrapper)


def write_database(folder: str, compiler: str, options: str, sources: Iterable[str]) -> None:
    entries = [
        {
            "directory": os.getcwd(),
            "file": source,
            "command": f"{compiler} {options} -o {folder}/{source}.o -c {source}",
        }
        for source in sources
    ]
    write(f"{folder}/compile_commands.json", json.dumps(entries))


def run(*arguments: str, exit_code: int = 0) -> Counts:
    """Run warnbudget. Any other exit code ends the benchmark."""
    log = Path(os.environ[CALLS_VARIABLE])
    log.write_text("")
    done = subprocess.run([WARNBUDGET, *arguments], capture_output=True, text=True)
    if done.returncode != exit_code:
        sys.exit(f"exit {done.returncode}: warnbudget {shlex.join(arguments)}\n{done.stdout}{done.stderr}")
    calls = [set(line.split()) for line in log.read_text().splitlines()]
    compiles = [words for words in calls if not words & {"-M", "-MM", "-E"}]
    with_codegen = sum("-fsyntax-only" not in words for words in compiles)
    return Counts(len(compiles), with_codegen, len(calls) - len(compiles), done.stdout + done.stderr)


def report_count(what: str, counts: Counts, most: int) -> None:
    report(what, f"and {counts.preprocessed} preprocessed", counts.compiles, most)
