"""A few files to compile that between them reach a set of sites."""

from collections.abc import Iterable, Sequence

from warnbudget.compile.database import Entry
from warnbudget.compile.trial import Surveyor
from warnbudget.model.site import Site


def covering(sites: Iterable[Site], entries: Sequence[Entry], surveyor: Surveyor) -> list[Entry]:
    """Every entry, if there are no sites or the file behind one is not in the database."""
    by_name: dict[str, list[Entry]] = {}
    by_ending: dict[str, set[str]] = {}
    for entry in entries:
        name = surveyor.name_of(entry)
        by_name.setdefault(name, []).append(entry)
        by_ending.setdefault(name.rpartition("/")[2], set()).add(name)
    names = set()
    for unit in {site.unit or site.path for site in sites}:
        if unit is None:
            names.add(min(by_name))  # It comes from the command line, so any file shows it.
            continue
        # A log from another directory or checkout spells the start of the path differently.
        found = {unit} & by_name.keys() or by_ending.get(unit.rpartition("/")[2])
        if not found:
            return list(entries)
        names |= found
    return [entry for name in sorted(names) for entry in by_name[name]] or list(entries)
