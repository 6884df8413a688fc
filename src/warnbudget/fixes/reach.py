"""Making the flags that the user named print, whatever suppresses them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from warnbudget.fixes.bench import Lane
from warnbudget.fixes.change import Splice
from warnbudget.fixes.lanes import family
from warnbudget.fixes.pragmas import COMPLAINTS, IGNORED, Pragma
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue


def showing(lane: Lane, named: Collection[str], pragmas: Sequence[Pragma], catalogue: Catalogue) -> Lane:
    """The lane with these flags on, whatever its options, generated files and the project's pragmas say."""
    shown = sorted((catalogue.flags_of(lane.compiler) or frozenset()).intersection(named))
    if not shown:
        return lane
    members = family(shown, lane.compiler, catalogue)
    hiding = members.union(*map(catalogue.ancestors, members))
    # A mask makes an unknown pragma, which could not be told from those that are to be guarded.
    masks = () if members.intersection(COMPLAINTS) else tuple(_masks(pragmas, hiding))
    quiet = ["-Wno-unknown-warning-option", "-Wno-pragmas"] * bool(masks)
    recipe = replace(
        lane.recipe,
        without=lane.recipe.without | {"-w", *map(flags.silencing, members)},
        without_our_mappings=True,
        extra=(*lane.recipe.extra, f"-D{flags.BYPASS_MACRO}", *shown, *quiet),
    )
    return replace(lane, recipe=recipe, masks=masks)


def _masks(pragmas: Iterable[Pragma], hiding: Collection[str]) -> Iterable[Splice]:
    for pragma in pragmas:
        if pragma.action == IGNORED and pragma.name_span and pragma.flag in hiding:
            start, end = pragma.name_span
            yield Splice(pragma.file.path, start, end, b"0" * (end - start))
