"""A bump, in the words and the order that the terminal and Markdown share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from warnbudget.commands.bump import Bump, BumpedLane
from warnbudget.support.words import count, listing
from warnbudget.verdict.bump_changes import LOWERED, SILENCED, BumpedFlag
from warnbudget.verdict.model import DROPPED, NARROWED, NEW_FLAG, REGROUPED, WIDENED

_CAUSES = {
    NEW_FLAG: "new",
    WIDENED: "finds more",
    NARROWED: "finds less",
    DROPPED: "no longer a flag",
    REGROUPED: "moved to another flag",
}


class BumpRow(NamedTuple):
    flag: str
    # For each lane, the sites that the flag gained. It is negative where the flag lost sites.
    gains: tuple[int, ...]
    note: str
    is_likely_bug: bool

    def cells(self, text: Callable[[str], str] = str) -> list[str | int]:
        return [*self.gains, text(self.flag), text(self.note)]


def rows(bump: Bump) -> list[BumpRow]:
    """The likely bugs come first, and then the flags that gained the most."""
    by_flag: dict[str, list[BumpedFlag | None]] = {}
    for index, lane in enumerate(bump.lanes):
        for change in lane.flags:
            by_flag.setdefault(change.flag, [None] * len(bump.lanes))[index] = change
    found = []
    for flag, changes in by_flag.items():
        largest = max(filter(None, changes), key=_gain)
        gains = tuple(_gain(change) if change else 0 for change in changes)
        found.append(BumpRow(flag, gains, _note(largest), largest.is_likely_bug))
    return sorted(found, key=lambda row: (not row.is_likely_bug, -max(row.gains), row.flag))


def summary(bump: Bump) -> str:
    moves = listing(dict.fromkeys(map(_move, bump.lanes)))
    rises = [gain for row in rows(bump) if (gain := max(row.gains)) > 0]
    found = f"{count(sum(rises), 'new site')} in {count(len(rises), 'flag')}" if rises else "no new site"
    lanes = f" on {listing(lane.config for lane in bump.lanes)}" if len(bump.after) > 1 else ""
    return f"{moves}{lanes}: {found}"


def refusals(bump: Bump) -> Iterator[str]:
    for lane in bump.lanes:
        for result in lane.caused_by_code:
            place = result.suspects[0].location if result.suspects else ""
            yield (
                f"{lane.config}: {result.flag} has {count(len(result.sites), 'site')} and a budget of "
                f"{result.budget:,}" + (f", such as {place}" if place else "")
            )


def outcome(bump: Bump) -> Iterator[str]:
    files = listing(map(str, bump.files))
    if not bump.written:
        yield f"Dry run: {files or 'nothing'} would be written."
    else:
        yield f"Wrote {files}." if files else "The budget already has these numbers."
    if bump.generated and bump.generated.line_to_add:
        yield f"Add `{bump.generated.line_to_add}` to the build, so that these warnings pass -Werror."
    elif bump.generated:
        lanes = {1: "the lane", 2: "both lanes"}.get(len(bump.after), f"all {len(bump.after)} lanes")
        yield f"{bump.generated.path} lets the budgeted warnings pass -Werror on {lanes}."
    if behind := [lane for lane in bump.lanes if lane.folder_to_reconfigure and bump.written]:
        folders, name = listing(str(lane.folder_to_reconfigure) for lane in behind), behind[0].compiler.name
        meanwhile = f"warnbudget runs {name} itself" if behind[0].executable else "`check` is incomplete"
        yield f"Now reconfigure {folders} for {name}. Until then {meanwhile}."


def _gain(change: BumpedFlag) -> int:
    return change.new - change.old


def _note(change: BumpedFlag) -> str:
    note = f"was {change.was}" if change.was and change.cause == REGROUPED else _CAUSES[change.cause]
    if change.is_likely_bug:
        note += ", likely bugs"
    if change.action == SILENCED:
        return f"{note}; silenced"
    return f"{note}; {change.fixable:,} fixable" if change.fixable and change.action != LOWERED else note


def _move(lane: BumpedLane) -> str:
    old, new = lane.old_compiler.name if lane.old_compiler else "an unnamed compiler", lane.compiler.name
    if old == new and lane.old_version and lane.version:
        return f"{old} {lane.old_version} -> {lane.version}"
    return f"{old} -> {new}"
