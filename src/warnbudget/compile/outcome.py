"""What came of one job."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from warnbudget.compile.command.database import Entry
from warnbudget.compile.records import Record
from warnbudget.model.snapshot import Snapshot


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    # The sites are in `records`, which units share. `snapshot` puts the two together.
    without_sites: Snapshot
    records: Sequence[Record] = ()
    # The source's path from the root.
    source: str = ""
    compiled: bool = False
    # The compiler that borrowed the command does not have its language.
    skipped: bool = False
    spelled_reads: Sequence[str] = ()
    # What `generate_code` returned, if the job asked for code.
    code: str | None = None

    @cached_property
    def snapshot(self) -> Snapshot:
        return replace(
            self.without_sites, sites=tuple(replace(site, unit=self.source) for site, _ in self.records)
        )

    @cached_property
    def reads(self) -> frozenset[str]:
        """The real path of each file that a pass read or an option names. After a failure, some may lack."""
        return frozenset(map(os.path.realpath, self.spelled_reads))
