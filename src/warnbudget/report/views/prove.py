"""What the terminal and Markdown both say about the result of `prove`."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from warnbudget.commands.prove import DIFFERS, UNPROVED, ChangedCode, ChangeProof
from warnbudget.support.words import count, listing, spans

_MOST_RUNS = 5


class ChangedName(NamedTuple):
    """One function or variable, with all the units and lanes that it differs in."""

    first: ChangedCode
    # Such as "src/a.cpp on debug and release, for gfx90a".
    where: str


def summary(proof: ChangeProof, quoted: Callable[[str], str] = str) -> str:
    """One to three sentences. `quoted` marks up a name that comes from the project."""
    if not proof.files:
        return "No file has changed."
    lanes = listing(map(quoted, proof.lanes))
    # Lanes are often named after their targets, and then one list is enough.
    names_targets = set(proof.gpu_targets) <= set(proof.lanes)
    targets = "" if names_targets else f", for {listing(map(quoted, proof.gpu_targets))}"
    compared = f"{count(proof.units, 'unit')} on {lanes}{targets}"
    flags = Counter(site.label for site in proof.fixed_sites).most_common()
    removed = f"{count(len(proof.fixed_sites), 'site')} ({listing((quoted(flag) for flag, _ in flags), 3)})"
    if proof.status == DIFFERS:
        effects = f"The change {listing(_effects(proof))}."
        return f"{effects} It removes {removed}." if flags else effects
    sites = f"It removes {removed} and adds none." if flags else "It adds no site and removes none."
    if proof.status == UNPROVED:
        rest = f" The rest generates the same code in {compared}. {sites}" if proof.units else ""
        files = count(len({item.path for item in proof.unproved}), "file")
        return f"The proof does not cover all of the change to {files}.{rest}"
    if not proof.units:
        return "The change touches no code."
    return f"The change generates the same code in {compared}. {sites}"


def changed_names(proof: ChangeProof) -> list[ChangedName]:
    """Those in the changed files come first, since the others only follow from them."""
    by_name: dict[tuple[str, str | None], list[ChangedCode]] = {}
    for code in proof.changed:
        by_name.setdefault((code.name, code.path), []).append(code)
    names = []
    for group in by_name.values():
        units = listing(dict.fromkeys(code.unit for code in group), 2)
        lanes = listing(dict.fromkeys(code.config for code in group))
        is_named = all(code.targets == (code.config,) for code in group)
        targets = "" if is_named else listing(dict.fromkeys(name for code in group for name in code.targets))
        names.append(
            ChangedName(group[0], f"{units} on {lanes}, for {targets}" if targets else f"{units} on {lanes}")
        )
    return sorted(names, key=lambda name: name.first.path not in (*proof.files, None))


def unproved_places(proof: ChangeProof) -> list[tuple[str, str]]:
    """Such as ("a.h:3-5, 9", "no lane instantiates this template")."""
    lines: dict[tuple[str, str, bool], list[int]] = {}
    for item in proof.unproved:
        lines.setdefault((item.path, item.because, item.is_removed), []).extend(
            [item.line] if item.line else []
        )
    places = []
    for (path, because, is_removed), numbers in lines.items():
        runs = spans(numbers, "-")
        shown = [*runs[:_MOST_RUNS], "..."] if len(runs) > _MOST_RUNS else runs
        place = f"{path}:{', '.join(shown)}" if runs else path
        places.append((f"{place} (before the change)" if is_removed else place, because))
    return places


def _effects(proof: ChangeProof) -> list[str]:
    effects = {
        f"breaks the compile of {count(len({unit.unit for unit in proof.broken}), 'file')}": proof.broken,
        f"alters the code of {count(len(changed_names(proof)), 'symbol')}": proof.changed,
        f"adds {count(len(proof.new_sites), 'site')}": proof.new_sites,
    }
    return [effect for effect, items in effects.items() if items]
