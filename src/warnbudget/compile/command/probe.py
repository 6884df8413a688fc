"""Asking a compiler who it is and which flags it has."""

import os
import re
from functools import cache

from warnbudget.compile.run.process import find_executable, output_of
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import canonical, is_flag
from warnbudget.model.shipped import catalogue
from warnbudget.support.errors import WarnbudgetError


@cache
def ask(command: str, edition: object = None) -> Compiler:
    """The answer is remembered, until `edition` says that the executable has been replaced."""
    executable = find_executable(command)
    name = name_of(executable)
    return catalogue().describe(name, flags_of(executable, name))


def name_of(executable: str) -> str:
    """From the compiler's macros, which vendors do not reword as they do `--version`."""
    output = output_of([executable, "-dM", "-E", "-x", "c", os.devnull])
    macros = dict(re.findall(r"^#define (\w+) (\d+)", output, re.M))
    if "__clang_major__" in macros:
        return f"{'apple-' if '__apple_build_version__' in macros else ''}clang-{macros['__clang_major__']}"
    if "__GNUC__" in macros:
        return f"gcc-{macros['__GNUC__']}"
    raise WarnbudgetError(f"{executable} does not answer like clang, hipcc or gcc to `-dM -E`.")


def flags_of(executable: str, name: str) -> frozenset[str]:
    if name.startswith("gcc"):
        lines = output_of([executable, "--completion=-W"]).split()
        options = [line for line in lines if not line.startswith("-Werror")]
    else:
        # Driver options have a tab and a description; warning groups have neither.
        lines = output_of([executable, "--autocomplete=-W"]).splitlines()
        options = [line for line in lines if line.startswith("-Wno-") and "\t" not in line]
    flags = frozenset(filter(is_flag, map(canonical, options)))
    if not flags:
        raise WarnbudgetError(f"{executable} did not list its warning flags. Name it instead: {name}.")
    return flags


def accepts(executable: str, option: str) -> bool:
    return bool(output_of([executable, option, "-dM", "-E", "-x", "c", os.devnull]))
