"""Which sites are new, by a baseline or by git's diff."""

import os
from pathlib import Path

from warnbudget.cli import console
from warnbudget.cli.inputs import Logs
from warnbudget.compare.matching import match
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support import files
from warnbudget.support.paths import is_absolute
from warnbudget.vcs import git
from warnbudget.vcs.changes import Changes


class Novelty:
    def __init__(self, since: str | None, baseline: Logs) -> None:
        self.changes = None if since is None else _changes(since, baseline)
        self._baseline = baseline.read() if baseline.logs else None
        if self._baseline and not self._baseline.complete:
            reason = self._baseline.incomplete_because[0]
            console.remarks([f"the baseline is incomplete, so an old site may be called new: {reason}"])

    def new_sites(self, snapshot: Snapshot) -> tuple[Site, ...]:
        if self._baseline:
            return match(self._baseline.sites, snapshot.sites).new
        return tuple(site for site in snapshot.sites if self.changes and self.changes.touch(site))


def _changes(since: str, logs: Logs) -> Changes:
    """git names a file from the top of the checkout, and a site from --root, which may be elsewhere."""
    top = git.top_of(Path.cwd())
    roots = files.local_roots(list(logs.roots))
    lines = {}
    for path, spans in git.changed_lines(since, top).items():
        local = roots.resolve(os.path.join(top, path))
        lines[local] = spans
        if is_absolute(local):
            lines.setdefault(path, spans)
    return Changes(lines)
