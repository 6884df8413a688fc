"""The few places behind most of a build's output."""

from collections import Counter
from collections.abc import Sequence

from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot


def place(site: Site) -> str:
    """The site's location. A warning about the command line has none, and must not show as a blank."""
    return site.location or "(no location)"


def most_printed_sites(sites: Sequence[Site], most: int) -> list[Site]:
    """The fewest sites that print half of the lines, or `most` of them."""
    half = sum(site.occurrences for site in sites) / 2
    printed_most: list[Site] = []
    for site in sorted(sites, key=lambda site: -site.occurrences)[:most]:
        if site.occurrences > 1 and sum(chosen.occurrences for chosen in printed_most) < half:
            printed_most.append(site)
    return printed_most


def most_printed_files(sites: Sequence[Site], most: int) -> list[tuple[str, int, int]]:
    """Each file's path, number of sites, and number of warning lines."""
    occurrences: Counter[str] = Counter()
    for site in sites:
        if site.path:
            occurrences[site.path] += site.occurrences
    counts = Counter(site.path for site in sites)
    return [(path, counts[path], printed) for path, printed in occurrences.most_common(most)]


def targets_that_ran(snapshot: Snapshot) -> frozenset[str]:
    """Empty for a failed build, where a warning's absence from a target means nothing."""
    return frozenset() if snapshot.failed else snapshot.targets_seen


def on_one_gpu(sites: Sequence[Site], snapshot: Snapshot) -> list[Site]:
    gpus = targets_that_ran(snapshot) - {"host"}
    if len(gpus) < 2:
        return []
    return [
        site
        for site in sites
        if len(site.targets) == 1 and site.targets[0] in gpus and not site.targets_uncertain
    ]
