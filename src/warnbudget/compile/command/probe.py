"""Asking a compiler who it is and which flags it has."""

import os
import re

from warnbudget.compile.run.process import Environment, output_of
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import canonical, is_flag
from warnbudget.model.shipped import catalogue
from warnbudget.support.errors import WarnbudgetError


def identify(executable: str, env: Environment = ()) -> tuple[Compiler, str]:
    """The compiler, and its full version."""
    macros = _macros(executable, env)
    name = _name(executable, macros)
    return catalogue().describe(name, flags_of(executable, name, env)), _full_version(macros)


def name_of(executable: str) -> str:
    return _name(executable, _macros(executable, ()))


def flags_of(executable: str, name: str, env: Environment = ()) -> frozenset[str]:
    if name.startswith("gcc"):
        lines = output_of([executable, "--completion=-W"], env).split()
        options = [line for line in lines if not line.startswith("-Werror")]
    else:
        # Driver options have a tab and a description; warning groups have neither.
        lines = output_of([executable, "--autocomplete=-W"], env).splitlines()
        options = [line for line in lines if line.startswith("-Wno-") and "\t" not in line]
    flags = frozenset(filter(is_flag, map(canonical, options)))
    if not flags:
        raise WarnbudgetError(f"{executable} did not list its warning flags. Name it instead: {name}.")
    return flags


def _macros(executable: str, env: Environment) -> dict[str, str]:
    """We go by the predefined macros, since vendors reword `--version`."""
    output = output_of([executable, "-dM", "-E", "-x", "c", os.devnull], env)
    return dict(re.findall(r"^#define (\w+) (.*)", output, re.M))


def _name(executable: str, macros: dict[str, str]) -> str:
    if "__clang_major__" in macros:
        return f"{'apple-' if '__apple_build_version__' in macros else ''}clang-{macros['__clang_major__']}"
    if "__GNUC__" in macros:
        return f"gcc-{macros['__GNUC__']}"
    raise WarnbudgetError(f"{executable} does not answer like clang, hipcc or gcc to `-dM -E`.")


def _full_version(macros: dict[str, str]) -> str:
    """`23.1.3`, or for a nightly, whose number stays the same for months, `24.0.0git (846d5eb2556c)`."""
    text = macros.get("__clang_version__") or macros.get("__VERSION__", "")
    number, _, rest = text.strip('"').partition(" ")
    builds = re.findall(r"\b[0-9a-f]{12}(?=[0-9a-f]*\b)|^\d{8}\b", rest)  # clang's commit, or gcc's date.
    is_nightly = re.search(r"^\d+\.0\.\d|git$", number)
    return f"{number} ({builds[-1]})" if is_nightly and builds else number
