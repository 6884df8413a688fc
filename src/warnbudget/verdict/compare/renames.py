"""Which file of an old build became which file of a new one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from warnbudget.model.site import Site

SitesByFile = Mapping[str, Sequence[Site]]


def renames(old: SitesByFile, new: SitesByFile) -> dict[str, str]:
    """Pairs files that only the old build has with those of only the new, as after a move."""
    gone, arrived = ({path for path, sites in files.items() if path and sites} for files in (old, new))
    found: dict[str, str] = {}
    deepest = max((path.count("/") for path in gone), default=0) + 1
    for depth in range(min(deepest, 40), 0, -1):
        ours, theirs = _by_ending(gone, depth), _by_ending(arrived, depth)
        for ending in ours.keys() & theirs.keys():
            if len(ours[ending]) == len(theirs[ending]) == 1:
                found[ours[ending][0]] = theirs[ending][0]
                gone.remove(ours[ending][0])
                arrived.remove(theirs[ending][0])
    return found | _by_content({path: old[path] for path in gone}, {path: new[path] for path in arrived})


def _by_ending(paths: set[str], depth: int) -> dict[tuple[str, ...], list[str]]:
    endings = defaultdict(list)
    for path in paths:
        endings[tuple(path.split("/")[-depth:])].append(path)
    return endings


def _by_content(old: SitesByFile, new: SitesByFile) -> dict[str, str]:
    """Pairs in which most of the smaller file's warnings are in the other too."""
    homes: defaultdict[Hashable, set[str]] = defaultdict(set)
    for path, sites in new.items():
        for site in sites:
            homes[_content(site)].add(path)
    votes: Counter[tuple[str, str]] = Counter()
    for path, sites in old.items():
        for site in sites:
            candidates = homes.get(_content(site), ())
            if len(candidates) <= 8:  # A line that is everywhere says nothing, and would cost quadratic time.
                votes.update((path, candidate) for candidate in candidates)
    found: dict[str, str] = {}
    taken = set()
    for (before, after), shared in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0])):
        if (
            before not in found
            and after not in taken
            and 2 * shared >= min(len(old[before]), len(new[after]))
        ):
            found[before] = after
            taken.add(after)
    return found


def _content(site: Site) -> Hashable:
    return site.flag, site.source or (site.message, site.column)
