"""Finding and reading what a command works on."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from warnbudget.budget import document
from warnbudget.budget.document import DEFAULT_PATH, Document
from warnbudget.cli import console, options
from warnbudget.cli.progress import Bar
from warnbudget.logs.source import STDIN, Tee, describe
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.report.views.invocation import Invocation
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_absolute
from warnbudget.support.words import listing
from warnbudget.workflows import inputs as api

# More would take the memory of them all past 100 MB.
_MOST_PROCESSES = 4


@dataclass(frozen=True)
class Logs:
    """The logs of a command line, with the options that say how to read them."""

    logs: Sequence[str]
    roots: Sequence[str] = ()
    build_dir: str | None = None
    compiler: str | None = None

    def read(self, tee: Tee | None = None) -> Snapshot:
        if self.logs.count(STDIN) > 1:
            raise WarnbudgetError("- is given twice, and standard input can be read only once.")
        incomplete: list[str] = []
        snapshot = merge(self._read_one(log, tee, incomplete) for log in self.logs)
        if incomplete and len(self.logs) > 1:
            console.remarks([f"incomplete: {listing(incomplete)}"])
        if len(snapshot.compilers) > 1:
            names = listing(each.name for each in snapshot.compilers)
            console.remarks([f"the input mixes compilers: {names}. A budget is for one"])
        return snapshot

    def invocation(self, budget_option: str | None, budget: Document | None) -> Invocation:
        reading = {"--build-dir": self.build_dir, "--compiler": self.compiler}
        path = files.local_roots(list(self.roots)).resolve(os.path.abspath(budget.path)) if budget else "/"
        return Invocation(
            tuple(self.logs),
            tuple(word for name, value in reading.items() if value for word in (name, value)),
            ("-b", budget_option) if budget_option else (),
            tuple(word for root in self.roots for word in ("--root", root)),
            DEFAULT_PATH if is_absolute(path) else path,
            _build_with_database(self.build_dir, self.logs),
            self.compiler if self.compiler and shutil.which(self.compiler) else None,
        )

    def _read_one(self, log: str, tee: Tee | None, incomplete: list[str]) -> Snapshot:
        size = os.path.getsize(log) if os.path.isfile(log) else None
        with Bar("Reading", enabled=tee is None) as bar:
            snapshot = api.read_logs(
                log,
                roots=self.roots,
                build_dir=self.build_dir,
                compiler=self.compiler,
                tee=tee,
                progress=lambda done: bar.update(done or 0, size),
                processes=min(_MOST_PROCESSES, options.cores()),
            )
        if snapshot.problems:
            incomplete.append(describe(log))
        return snapshot


def budget_path(given: str | None) -> Path | None:
    if given:
        return Path(given)
    folder = files.find_upward(DEFAULT_PATH)
    return folder and Path(os.path.relpath(folder / DEFAULT_PATH))


def optional_budget(given: str | None) -> Document | None:
    path = budget_path(given)
    return document.load(path, catalogue()) if path else None


def required_budget(given: str | None) -> Document:
    return optional_budget(given) or no_budget()


def no_budget() -> NoReturn:
    raise WarnbudgetError(
        f"there is no {DEFAULT_PATH} here or in a directory above. Make one with `warnbudget init LOG`, "
        "or name one with -b."
    )


def _build_with_database(build_dir: str | None, logs: Sequence[str]) -> str | None:
    """The likeliest place of compile_commands.json, and of several the one configured last."""
    for folder in filter(None, [build_dir, *map(os.path.dirname, logs)]):
        if os.path.exists(f"{folder}/compile_commands.json"):
            return folder
    found = [*Path().glob("compile_commands.json"), *Path().glob("*/compile_commands.json")]
    newest = max(filter(os.path.isfile, found), key=os.path.getmtime, default=None)
    return str(newest.parent) if newest else None
