"""What to suggest after `fix`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warnbudget.commands.fix import Fixing
from warnbudget.edits.reasons import Why
from warnbudget.edits.writers.table import has_writer
from warnbudget.report.views.invocation import Invocation, Step, repeated
from warnbudget.support.words import listing

_MOST_FLAGS_SUGGESTED = 8


class FixOptions(NamedTuple):
    """The options that a second `fix` needs, to stay on the same files and lanes."""

    paths: Sequence[str] = ()
    compilers: Sequence[str] = ()
    configs: Sequence[str] = ()
    macro_in: str | None = None
    keep_going: bool = False
    format_lines: bool = True

    @property
    def words(self) -> list[str]:
        return [
            *repeated("--path", self.paths),
            *repeated("--with", self.compilers),
            *repeated("--config", self.configs),
            *(["--macro-in", self.macro_in] if self.macro_in else []),
            *(["--keep-going"] if self.keep_going else []),
            *([] if self.format_lines else ["--no-format"]),
        ]


def after_fix(fixing: Fixing, builds: Sequence[Invocation], options: FixOptions) -> list[Step]:
    """`builds` has one invocation for each -p, or a single one for a bare `fix`."""
    return [*_more_to_fix(fixing, builds, options), *(_locking_in(fixing, builds) if fixing.written else ())]


def _more_to_fix(fixing: Fixing, builds: Sequence[Invocation], options: FixOptions) -> Iterator[Step]:
    choices = Counter(
        site.label
        for site, reason in fixing.left
        if reason.kind is Why.NOT_NAMED
        or (reason.kind is Why.NO_FIX and has_writer(site) and not fixing.named)
    )
    if choices:
        named = repeated("--flag", (flag for flag, _ in choices.most_common(_MOST_FLAGS_SUGGESTED)))
        purpose = "Some edits can hide a bug, so they are made only for a flag that you name. To see them"
        yield Step(purpose, _on_builds(builds, "fix", *named, *options.words, "--diff"))
    if fixing.macros:
        again = repeated("--flag", fixing.named) + ([] if fixing.written else ["--diff"])
        if header := fixing.header_for_macros:
            words = options._replace(macro_in=header).words
            yield Step(f"Have it defined in {header}, and used", _on_builds(builds, "fix", *again, *words))
        yield Step("Or define it yourself, and run", _on_builds(builds, "fix", *again, *options.words))


def _locking_in(fixing: Fixing, builds: Sequence[Invocation]) -> Iterator[Step]:
    first = builds[0]
    if fixing.retired:
        action = "Take them out of the budget" if fixing.entries_can_go else "See which suppressions can go"
        words = repeated("--flag", fixing.retired) + (["--write"] if fixing.entries_can_go else [])
        purpose = f"No site is left of {listing(fixing.retired, most=2)}. {action}"
        yield Step(purpose, _on_builds(builds, "prune", *words))
    elif fixing.files and fixing.configs and all(map(_is_in_budget, builds)):
        # An edit can remove sites from every lane, so no --config narrows this.
        yield Step("Lock it in", first.on_lanes("update", []))
    elif fixing.files and fixing.configs:
        yield Step("Lock it in", _on_builds(builds, "update"))
    elif fixing.files and first.project.budget:
        yield Step("The budget has no config for this build. See how it stands", _on_builds(builds, "check"))


def _is_in_budget(invocation: Invocation) -> bool:
    build = invocation.build
    return not build.executable and (invocation.given.is_empty or build.config is not None)


def _on_builds(builds: Sequence[Invocation], verb: str, *words: str) -> str:
    """The command on all the folders of this run."""
    if len(builds) == 1:
        return builds[0].on_build(verb, *words)
    # `on_build` names its own folder, unless the budget has it.
    named = builds if _is_in_budget(builds[0]) else builds[1:]
    folders = repeated("-p", (invocation.build.folder or "build" for invocation in named))
    return builds[0].on_build(verb, *folders, *words)
