"""Making the flags that the user named print, whatever suppresses them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command.database import Entry
from warnbudget.experiment.lane import Lane
from warnbudget.model import flags, options
from warnbudget.model.catalogue import Catalogue
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, NO_COMPLAINTS, Pragma
from warnbudget.source.splice import Splice
from warnbudget.support.files import is_generated

# Options that can turn a warning off without naming it.
_OPAQUE_OPTIONS = ("@", "--config", "-specs", "--specs", "-Xarch_", "--warning-suppression-mappings=")


def with_flags_on(
    lane: Lane,
    named: Collection[str],
    pragmas: Sequence[Pragma],
    suppressed: Collection[str],
    catalogue: Catalogue,
) -> Lane:
    """The lane with these flags on, whatever its options, generated files and the project's pragmas say.

    `suppressed` are the flags that a generated header may hide. A lane that already prints the flags stays as
    it is, so that it shares its cached results with `check` and `update`.
    """
    shown = sorted((catalogue.flags_of(lane.compiler) or frozenset()).intersection(named))
    if not shown:
        return lane
    members = catalogue.switched_by(shown, lane.compiler)
    hiding = members.union(*map(catalogue.ancestors, members))
    # A masked pragma is an unknown one, which would look like those that the user wants guarded.
    in_the_way = (pragma for pragma in pragmas if pragma.action == IGNORED and pragma.flag in hiding)
    masks = () if members.intersection(COMPLAINTS) else tuple(_masks(in_the_way))
    if not masks and hiding.isdisjoint(suppressed) and _prints_all(lane, members, catalogue):
        return lane
    overrides = replace(
        lane.overrides.without_generated_files(*shown, *(NO_COMPLAINTS if masks else ())),
        without=lane.overrides.without | {*options.MUTING, *map(flags.silencing, members)},
    )
    return replace(lane, overrides=overrides, masks=masks)


def _prints_all(lane: Lane, wanted: Collection[str], catalogue: Catalogue) -> bool:
    """True only if it is certain that every command has all these flags on."""
    version = catalogue.version_of(lane.compiler)
    if lane.overrides.foreign or any(map(_may_hide_warnings, lane.entries)):
        return False
    for switches in {
        options.warning_switches((*entry.arguments, *lane.overrides.extra)) for entry in lane.entries
    }:
        words = switches.split()
        if lane.compiler.family == "clang" and version and "-w" not in words:
            printing = (flag for flag in wanted if version in catalogue.prints_in(flag))
            is_on = all(options.clang_has_on(flag, words, version, catalogue) for flag in printing)
        else:
            is_on = lane.compiler.name == catalogue.gcc.name and not any(
                options.turns_off(words, flag, lane.compiler, catalogue) for flag in wanted
            )
        if not is_on:
            return False
    return True


def _may_hide_warnings(entry: Entry) -> bool:
    words = [word for word in entry.arguments if word != "-Xclang"]
    forced = (
        Path(entry.directory, words[index + 1]) for index, word in enumerate(words[:-1]) if word == "-include"
    )
    return any(word.startswith(_OPAQUE_OPTIONS) for word in words) or any(
        header.is_file() and is_generated(header) for header in forced
    )


def _masks(pragmas: Iterable[Pragma]) -> Iterable[Splice]:
    """Zeros in place of a flag's name turn its pragma off, and move no other text."""
    for pragma in pragmas:
        if pragma.name_span:
            start, end = pragma.name_span
            yield Splice(pragma.file.path, start, end, b"0" * (end - start))
