"""Taking a unit's result from the build's own log, where a trial would be sure to give the same."""

import locale
import logging
import os
import re
import shutil
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from warnbudget.compile import records
from warnbudget.compile.arguments import groups
from warnbudget.compile.command import Recipe, is_dropped
from warnbudget.compile.database import Database, Entry
from warnbudget.compile.footprint import Footprint
from warnbudget.compile.job import Job
from warnbudget.compile.outcome import unit_of
from warnbudget.compile.staleness import generator_of, stale_because
from warnbudget.compile.timeline import Timeline
from warnbudget.compile.tree import changed_at
from warnbudget.model import options
from warnbudget.model.compiler import versioned
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Diagnostic, Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Result
from warnbudget.support.paths import Roots, is_file

_Said = TypeVar("_Said", bound=Diagnostic)
# With these, the build prints something other than a trial does: less, or more, or in another form.
_PRINTS_OTHERWISE = re.compile(
    r"-include-pch|--?coverage|--?save-temps|-parallel-jobs|-[SEM]$|-fsyntax-only"
    r"|-f(?:diagnostics-format|message-length|no-(?:diagnostics-show-(?:option|caret)|caret-diag|show-))"
)
_QUOTED = re.compile(r"(?<!\w)'([^']*)'(?!\w)")
_QUOTES_THE_USER = ("-Wcpp", "-Wdeprecated-declarations", "-Wattribute-warning")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Claim:
    """What a log says of one unit."""

    result: Result
    # Packed, since every unit's warnings wait here until the log has ended.
    packed: bytes
    timeline: Timeline
    began: int

    def text(self, job: Job) -> str | None:
        """The `records` of what the job would print. None if the log's compile was another."""
        if doubt := _doubt(job) if self._had_its_compiler(job) else "it shows another compiler":
            _log.debug("the log does not vouch for %s: %s", job.entry.file, doubt)
            return None
        text = zlib.decompress(self.packed).decode()
        sites = [record.site for record in records.from_text(text)]
        if job.is_syntax_only and any(catalogue().needs_codegen(site.label) for site in sites):
            return None
        if job.is_clang or not sites:
            return text
        reworded = _as_our_gcc_words_them(sites)
        return None if reworded is None else records.to_text(Snapshot(tuple(reworded)))

    def holds(self, job: Job, text: str, footprint: Footprint) -> bool:
        """Whether all that the unit reads today is what it read then."""
        tree = job.tree
        places = {site.path for site, _ in records.from_text(text) if is_file(site.path)}
        # The build would have used one in place of a header, and not printed that header's warnings.
        precompiled = (
            name + end for name in (*footprint.names, *footprint.reads) for end in (".gch", ".pch")
        )
        return (
            (not places or places <= set(map(tree.checkout.roots.resolve, footprint.reads)))
            and not any(tree.headers.held(footprint.folders, precompiled))
            and tree.unchanged_since(self.began, [*footprint.found(tree), *job.toolchain.programs])
            and all(self._lost_nothing(folder, job) for folder in _searched(footprint))
        )

    def _lost_nothing(self, folder: str, job: Job) -> bool:
        """A header that was removed leaves no trace but the time of its folder."""
        changed, real = job.tree.folder_changed_at[folder], job.tree.real
        # The build itself writes in its folders.
        return changed <= self.began or (
            changed <= self.timeline.ended and Path(real[folder]).is_relative_to(real[job.entry.directory])
        )

    def _had_its_compiler(self, job: Job) -> bool:
        named = self.result.compiler
        if named and named.differs_from(job.compiler):
            return False
        # `make CC=clang` does not run the database's clang-19, and its commands show that.
        recorded = versioned(os.path.basename(job.entry.compiler))
        return self.result.options is None or not recorded or bool(named and not named.is_vague)


def packed_units(units: Iterable[Snapshot]) -> list[tuple[Result, bytes]]:
    return [(unit.results[0], zlib.compress(records.to_text(unit).encode(), 1)) for unit in units]


def claims(
    log: str, units: Sequence[tuple[Result, bytes]], database: Database, recipe: Recipe, roots: Roots
) -> Iterator[tuple[Entry, Claim]]:
    """The log's units that are this build's latest compiles of the database's commands."""
    if recipe.extra or not units:
        return
    home = database.home
    timeline = Timeline(log, Path(home))
    keys = {entry: unit_of(entry, roots, home).keys for entry in database.entries}
    uses = Counter(key for each in keys.values() for key in each)
    entries = {key: entry for entry, each in keys.items() for key in each if uses[key] == 1}
    # make leaves warnings on stderr, so a log without one may be a log without stderr.
    has_stderr = any(result.printed for result, _ in units)
    runs_the_database = timeline.is_of_this_build and generator_of(Path(home)) and not stale_because(database)
    configured = changed_at(database.path.stat())
    for result, packed in units:
        entry = next((entries[key] for key in sorted(result.unit.keys) if key in entries), None)
        began = entry and timeline.began(entry)
        if not (entry and began and (has_stderr or timeline.is_ninjas(entry))):
            continue
        if result.options is None:
            is_its_command = runs_the_database and configured <= began
        else:
            is_its_command = _essential(result.options) == _essential(options.shared(entry.arguments))
        if is_its_command and all(changed_at(os.stat(each)) < began for each in entry.response_files):
            yield entry, Claim(result, packed, timeline, began)


def _essential(words: Iterable[str]) -> list[tuple[str, ...]]:
    return [
        each.words for each in groups(words) if not (is_dropped(each.option) or each.option[-7:] == ".modmap")
    ]


def _doubt(job: Job) -> str | None:
    """Why the build may have printed something other than the job would."""
    recorded = shutil.which(job.entry.compiler)
    if job.is_syntax_only and job.toolchain.driver_warns:
        return "the driver may call an option unused only because a survey generates no code"
    if not recorded or os.path.abspath(recorded) != job.executable:
        return "the build has another compiler"
    if job.option_files and (cache := next(filter(shutil.which, ("ccache", "sccache")), None)):
        return f"{cache} is installed, and replays old warnings after an edit to {job.option_files[0]}"
    option = next(filter(_PRINTS_OTHERWISE.match, job.entry.arguments), None)
    return option and f"{option} changes what is printed"


def _searched(footprint: Footprint) -> set[str]:
    below = set(map(os.path.dirname, footprint.names))
    folders = {
        os.path.join(folder, each).rstrip("/") or "/" for folder in footprint.folders for each in below
    }
    return folders | set(map(os.path.dirname, footprint.reads))


def _as_our_gcc_words_them(sites: list[Site]) -> list[Site] | None:
    """gcc's quotes follow the locale, and Python turns the C locale into UTF-8 for what it starts."""
    names = (os.environ.get(each) for each in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    if not next(filter(None, names), "C").startswith(("C", "POSIX", "en")):
        return None
    is_curly = any("‘" in site.message for site in sites)
    if locale.nl_langinfo(locale.CODESET) != "UTF-8":
        return None if is_curly else sites
    if is_curly:
        return sites
    sites = [
        replace(_curled(site), notes=tuple(map(_curled, site.notes)), chain=tuple(map(_curled, site.chain)))
        for site in sites
    ]
    is_unsure = any(
        site.flag in _QUOTES_THE_USER
        or not site.line
        or any("'" in each.message for each in (site, *site.notes, *site.chain))
        for site in sites
    )
    return None if is_unsure else sites


def _curled(said: _Said) -> _Said:
    return replace(said, message=_QUOTED.sub(r"‘\1’", said.message))
