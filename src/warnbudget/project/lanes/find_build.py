"""Finding a build folder to suggest, after a command that read only a log. Nothing in it is run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from warnbudget.logs.build.commands import compiler_named, family_named
from warnbudget.logs.syntax.grammar import names_compiler
from warnbudget.model.compiler import Compiler
from warnbudget.support.paths import PathLike

DATABASE = "compile_commands.json"


def likeliest_build(
    root: Path, logs: Sequence[str], build_dir: PathLike | None, compiler: Compiler | None
) -> Path | None:
    """The folder that the log is in or named after. Otherwise the newest one with the log's compiler."""
    beside = [folder for log in logs for folder in (os.path.dirname(log), log.partition(".log")[0])]
    for folder in filter(None, [build_dir, *beside]):
        if Path(folder, DATABASE).exists():
            return Path(os.path.abspath(folder))
    places = dict.fromkeys([Path.cwd(), root])
    found = (
        file for place in places for pattern in (DATABASE, f"*/{DATABASE}") for file in place.glob(pattern)
    )
    usable = (file for file in found if file.is_file() and os.access(file, os.R_OK))
    best = max(usable, key=lambda file: (_likeness(file, compiler), file.stat().st_mtime), default=None)
    return best and best.parent


def is_built_with(folder: PathLike, compiler: Compiler) -> bool | None:
    """Whether the first command of the folder's database names this release of the compiler.

    None if the name does not show it, as with hipcc or a wrapper.
    """
    database = Path(folder, DATABASE)
    if not os.access(database, os.R_OK):
        return False
    is_same, may_be_same, _ = _likeness(database, compiler)
    return None if may_be_same and not is_same else is_same


def _likeness(database: Path, wanted: Compiler | None) -> tuple[bool, ...]:
    """Whether the database has the same release, a compiler that may be it, and the same family."""
    if wanted is None:
        return ()
    with database.open(encoding="utf-8", errors="replace") as file:
        command = re.split('"(?:command|arguments)"', file.read(4096), maxsplit=1)[-1]
    driver = next(filter(names_compiler, re.findall(r"[\w+./-]+", command)), "")
    real = os.path.realpath(driver) if os.path.isabs(driver) else driver
    found = compiler_named(driver) or compiler_named(real) or Compiler(family_named(driver) or "")
    return found.name == wanted.name, not found.differs_from(wanted), found.family == wanted.family
