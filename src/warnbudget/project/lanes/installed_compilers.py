"""Finding on this machine the compiler of a lane whose build folder is elsewhere."""

import os
import shutil
from collections.abc import Callable, Iterator

from warnbudget.model.compiler import Compiler
from warnbudget.support.errors import WarnbudgetError

# Each is tried with the version after it, as in clang++-22, and then as it stands.
_COMMANDS = {"clang": ("clang++", "clang", "amdclang++", "hipcc"), "gcc": ("g++", "gcc")}


def find_installed(
    compiler: Compiler, identify: Callable[[str], Compiler], only_hipcc: bool = False
) -> str | None:
    """The executable on PATH with exactly this compiler's flags, or else the first of the same release.

    hipcc adds options of its own, so a bare clang cannot stand in for it: that is `only_hipcc`.
    """
    same_release = None
    for executable in _candidates(compiler, only_hipcc):
        try:
            found = identify(executable)
        except WarnbudgetError:
            continue
        if not found.differs_from(compiler):
            return executable
        if found.name == compiler.name:
            same_release = same_release or executable
    return same_release


def _candidates(compiler: Compiler, only_hipcc: bool) -> Iterator[str]:
    commands = ("hipcc",) if only_hipcc and compiler.family == "clang" else _COMMANDS.get(compiler.family, ())
    versioned = [f"{command}-{compiler.version}" for command in commands if compiler.version]
    for name in (*versioned, *commands):
        for folder in os.get_exec_path():
            if found := shutil.which(name, path=folder):
                yield os.path.abspath(found)
