"""Asking a compiler who it is and which flags it has."""

import os
import re

from warnbudget.compile.run import process
from warnbudget.compile.run.process import Environment
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import canonical, is_flag
from warnbudget.model.shipped import catalogue
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip


def identify(executable: str, env: Environment = ()) -> tuple[Compiler, str]:
    """The compiler, and its full version."""
    macros = _macros(executable, env)
    name = _name(macros)
    return catalogue().describe(name, flags_of(executable, name, env)), _full_version(macros)


def name_of(executable: str) -> str:
    return _name(_macros(executable, ()))


def flags_of(executable: str, name: str, env: Environment = ()) -> frozenset[str]:
    if name.startswith("gcc"):
        lines = _output_of([executable, "--completion=-W"], env).split()
        options = [line for line in lines if not line.startswith("-Werror")]
    else:
        # Driver options have a tab and a description; warning groups have neither.
        lines = _output_of([executable, "--autocomplete=-W"], env).splitlines()
        options = [line for line in lines if line.startswith("-Wno-") and "\t" not in line]
    flags = frozenset(filter(is_flag, map(canonical, options)))
    if not flags:
        raise WarnbudgetError(f"{executable} did not list its warning flags. Name it instead: {name}.")
    return flags


def _macros(executable: str, env: Environment) -> dict[str, str]:
    """We go by the predefined macros, since vendors reword `--version`."""
    run = process.query([executable, "-dM", "-E", "-x", "c", os.devnull], env=env)
    macros = dict(re.findall(r"^#define (\w+) (.*)", os.fsdecode(run.stdout), re.M))
    if run.returncode or not macros.keys() & {"__clang_major__", "__GNUC__"}:
        complaint = os.fsdecode(run.stderr).strip().partition("\n")[0]
        said = f" It said: {clip(complaint, 200)}" if complaint else ""
        raise WarnbudgetError(f"{executable} does not answer like clang, hipcc or gcc to `-dM -E`.{said}")
    return macros


def _name(macros: dict[str, str]) -> str:
    if "__clang_major__" not in macros:
        return f"gcc-{macros['__GNUC__']}"
    return f"{'apple-' if '__apple_build_version__' in macros else ''}clang-{macros['__clang_major__']}"


def _output_of(arguments: list[str], env: Environment) -> str:
    """What the command prints, or nothing if it fails."""
    run = process.query(arguments, env=env)
    return "" if run.returncode else os.fsdecode(run.stdout)


def _full_version(macros: dict[str, str]) -> str:
    """`23.1.3`, or for a nightly, whose number stays the same for months, `24.0.0git (846d5eb2556c)`."""
    text = macros.get("__clang_version__") or macros.get("__VERSION__", "")
    number, _, rest = text.strip('"').partition(" ")
    builds = re.findall(r"\b[0-9a-f]{12}(?=[0-9a-f]*\b)|^\d{8}\b", rest)  # clang's commit, or gcc's date.
    is_nightly = re.search(r"^\d+\.0\.\d|git$", number)
    return f"{number} ({builds[-1]})" if is_nightly and builds else number
