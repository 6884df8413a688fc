"""Making the flags that the user named print, whatever suppresses them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command.arguments import parse_arguments
from warnbudget.compile.command.database import Entry
from warnbudget.experiment.lane import Lane
from warnbudget.model import flags, options
from warnbudget.model.option_table import MAPPINGS_OPTION, Trait, look_up
from warnbudget.model.shipped import catalogue
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, NO_COMPLAINTS, Pragma
from warnbudget.support.files import is_generated


def with_flags_on(
    lane: Lane, named: Collection[str], pragmas: Sequence[Pragma], suppressed: Collection[str]
) -> Lane:
    """The lane with these flags on, whatever its options, generated files and the project's pragmas say.

    `suppressed` are the flags that a generated header may hide. A lane that already prints the flags stays as
    it is, so that it shares its cached results with `check` and `update`.
    """
    shown = sorted((catalogue().flags_of(lane.compiler) or frozenset()).intersection(named))
    if not shown:
        return lane
    members = catalogue().switched_by(shown, lane.compiler)
    hiding = members.union(*map(catalogue().ancestors, members))
    # A masked pragma is an unknown one, which would look like those that the user wants guarded.
    in_the_way = (pragma for pragma in pragmas if pragma.action == IGNORED and pragma.flag in hiding)
    masks = () if members.intersection(COMPLAINTS) else tuple(pragma.mask() for pragma in in_the_way)
    if not masks and hiding.isdisjoint(suppressed) and _prints_all(lane, members):
        return lane
    overrides = replace(
        lane.overrides.without_generated_files(*shown, *(NO_COMPLAINTS if masks else ())),
        without=lane.overrides.without | {*options.MUTING, *map(flags.silencing, members)},
    )
    return replace(lane, overrides=overrides, masks=masks)


def _prints_all(lane: Lane, wanted: Collection[str]) -> bool:
    """True only if it is certain that every command has all these flags on."""
    version = catalogue().version_of(lane.compiler)
    if lane.overrides.foreign or any(map(_may_hide_warnings, lane.entries)):
        return False
    commands = ((*entry.arguments, *lane.overrides.extra) for entry in lane.entries)
    for switches in set(map(options.warning_switches, commands)):
        words = switches.split()
        if lane.compiler.family == "clang" and version and "-w" not in words:
            printing = (flag for flag in wanted if version in catalogue().prints_in(flag))
            is_on = all(options.clang_has_on(flag, words, version, catalogue()) for flag in printing)
        else:
            is_on = lane.compiler.name == catalogue().gcc.name and not any(
                options.turns_off(words, flag, lane.compiler, catalogue()) for flag in wanted
            )
        if not is_on:
            return False
    return True


def _may_hide_warnings(entry: Entry) -> bool:
    """Whether an option can turn a warning off without naming it."""
    for argument in parse_arguments(entry.arguments[1:]):
        if argument.name == MAPPINGS_OPTION or look_up(argument.words[0]).has(Trait.HIDES_OPTIONS):
            return True
        if argument.has(Trait.FORCED_INCLUDE):
            header = Path(entry.directory, argument.value)
            if header.is_file() and is_generated(header):
                return True
    return False
