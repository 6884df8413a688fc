"""Making the flags that the user named print, whatever suppresses them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from warnbudget.experiment.lane import Lane
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.options import MUTING
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, NO_COMPLAINTS, Pragma
from warnbudget.source.splice import Splice


def showing(lane: Lane, named: Collection[str], pragmas: Sequence[Pragma], catalogue: Catalogue) -> Lane:
    """The lane with these flags on, whatever its options, generated files and the project's pragmas say."""
    shown = sorted((catalogue.flags_of(lane.compiler) or frozenset()).intersection(named))
    if not shown:
        return lane
    members = catalogue.switched_by(shown, lane.compiler)
    hiding = members.union(*map(catalogue.ancestors, members))
    # A mask makes an unknown pragma, which could not be told from those that are to be guarded.
    masks = () if members.intersection(COMPLAINTS) else tuple(_masks(pragmas, hiding))
    overrides = replace(
        lane.overrides.without_generated_files(*shown, *NO_COMPLAINTS * bool(masks)),
        without=lane.overrides.without | {*MUTING, *map(flags.silencing, members)},
    )
    return replace(lane, overrides=overrides, masks=masks)


def _masks(pragmas: Iterable[Pragma], hiding: Collection[str]) -> Iterable[Splice]:
    for pragma in pragmas:
        if pragma.action == IGNORED and pragma.name_span and pragma.flag in hiding:
            start, end = pragma.name_span
            yield Splice(pragma.file.path, start, end, b"0" * (end - start))
