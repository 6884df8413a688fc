"""Summing sites by flag, file, directory, owner or GPU target."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from warnbudget.model.site import Site
from warnbudget.support.paths import names_a_file
from warnbudget.vcs.repository import Repository

# The groups that a site is in: one, or for owners and targets several.
GROUPINGS: dict[str, Callable[[Site, Repository], Iterable[str | None]]] = {
    "flag": lambda site, _: [site.flag],
    "file": lambda site, _: [site.path],
    "directory": lambda site, _: [directory_of(site.path)],
    "owner": lambda site, repository: repository.owners_of(site.path) or [None],
    "target": lambda site, _: site.targets or [None],
}


class Group(NamedTuple):
    # None for the sites that have no flag, file, owner or target.
    name: str | None
    sites: int
    occurrences: int


def sum_by(by: str, sites: Iterable[Site], repository: Repository) -> tuple[Group, ...]:
    """The largest group first."""
    number: Counter[str | None] = Counter()
    occurrences: Counter[str | None] = Counter()
    for site in sites:
        for name in GROUPINGS[by](site, repository):
            number[name] += 1
            occurrences[name] += site.occurrences
    groups = (Group(name, number[name], occurrences[name]) for name in number)
    return tuple(sorted(groups, key=lambda group: (-group.sites, -group.occurrences, group.name or "")))


def directory_of(path: str | None) -> str | None:
    return (posixpath.dirname(path) or ".") if path and names_a_file(path) else None
