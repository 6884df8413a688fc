"""What the tests of the cache share: a build's answer, and what it cost."""

import time
from pathlib import Path
from typing import NamedTuple

from support import places, write

from warnbudget.commands.survey import survey
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes.build import Build
from warnbudget.project.warnings.inputs import Input


class Answer(NamedTuple):
    snapshot: Snapshot
    compiled: int
    cached: int

    @property
    def sites(self):
        return [location.rpartition(":")[0] for _, location in places(self.snapshot)]


def spare(name):
    """One line with one -Wunused-variable site, in C and C++."""
    return f"__attribute__((unused)) static void {name}(void) {{ int spare; }}\n"


def next_tick():
    """Files are stamped in ticks of up to 10 ms, and an edit in a compile's first tick may have followed it."""
    time.sleep(0.03)


def ask(path=".", **options):
    next_tick()
    reports = []
    snapshot = Input((), Build(path, progress=reports.append, **options)).read()
    return Answer(snapshot, reports[-1].compiled, reports[-1].cached)


def exact(path=".", **options):
    """The answer, which must be that of a survey from nothing."""
    answer = ask(path=path, **options)
    assert answer.snapshot == survey(Build(path, **options | {"cache": False}))
    return answer


def script(name, body):
    write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return str(Path(name).absolute())
