"""Which file of an old build became which file of a new one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from warnbudget.model.site import Site

SitesByFile = Mapping[str, Sequence[Site]]
_MOST_FOLDERS = 40
# A line that is in more files than this does not identify one, and comparing them would take quadratic time.
_MOST_CANDIDATES = 8


def renames(old: SitesByFile, new: SitesByFile) -> dict[str, str]:
    """The new name of each file that moved. `old` and `new` have the files that only that build has.

    Files are paired by the longest common ending of their paths, and the rest by their warnings.
    """
    gone, arrived = ({path for path, sites in files.items() if path and sites} for files in (old, new))
    found: dict[str, str] = {}
    deepest = max((path.count("/") for path in gone), default=0) + 1
    for depth in range(min(deepest, _MOST_FOLDERS), 0, -1):
        old_names, new_names = _by_ending(gone, depth), _by_ending(arrived, depth)
        for ending in old_names.keys() & new_names.keys():
            if len(old_names[ending]) == len(new_names[ending]) == 1:
                found[old_names[ending][0]] = new_names[ending][0]
                gone.remove(old_names[ending][0])
                arrived.remove(new_names[ending][0])
    return found | _by_content({path: old[path] for path in gone}, {path: new[path] for path in arrived})


def _by_ending(paths: set[str], depth: int) -> dict[tuple[str, ...], list[str]]:
    endings = defaultdict(list)
    for path in paths:
        endings[tuple(path.split("/")[-depth:])].append(path)
    return endings


def _by_content(old: SitesByFile, new: SitesByFile) -> dict[str, str]:
    """Pair two files if at least half the warnings of the smaller one are in the other too."""
    files_with: defaultdict[Hashable, set[str]] = defaultdict(set)
    for path, sites in new.items():
        for site in sites:
            files_with[_content(site)].add(path)
    votes: Counter[tuple[str, str]] = Counter()
    for path, sites in old.items():
        for site in sites:
            candidates = files_with.get(_content(site), ())
            if len(candidates) <= _MOST_CANDIDATES:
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
