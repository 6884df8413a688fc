"""Finding which of a trial's changes did the harm that it shows, in few compiles.

A probe is a compile of the unit with some changes left out. There are three ways, the cheapest first:
1. A diagnostic in the very text that a change wrote needs no probe.
2. `_search` looks for the causes of all harms at once: 200 harmful edits in 200 functions take 8 probes.
3. `_bisect` finds the rest, such as a harm that only two edits together do.
"""

from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.proof.safety import Harm, Harms
from warnbudget.edits.proof.trial import Trial, TrialRunner
from warnbudget.edits.reasons import Reason

Blamed = dict[Change, Reason]
# It yields the changes to leave out of the next probe, and is sent that probe.
_Search = Generator[set[Change], Trial, None]
# With more suspects than this for one harm, bisecting is cheaper than trying them one by one.
_MOST_TRIED_SINGLY = 16


class HarmedTrial(NamedTuple):
    trial: Trial
    harms: Harms
    # Gives the harms of this kind that a probe shows.
    harms_of: Callable[[Trial], Harms]
    # The likeliest causes, if the caller knows any.
    likely: Collection[Change] = ()
    # Changes that are known to be harmless. They are in every probe.
    innocent: Collection[Change] = ()


def blame(runner: TrialRunner, cases: Sequence[HarmedTrial]) -> Blamed:
    """Finds at least one harmful change. The trials must all be of one draft.

    A trial that reads another trial's suspects waits for the next call, since it may show the same harm.
    """
    blamed: Blamed = {}
    searched: list[tuple[HarmedTrial, list[Change]]] = []
    suspected: set[Change] = set()
    needed: set[Change] = set()
    for case in cases:
        blamed = in_own_text(case.trial, case.harms, case.innocent) | blamed
    for case in cases:
        if blamed.keys().isdisjoint(case.trial.changes):
            suspects = _suspects(case)
            if suspected.isdisjoint(case.trial.changes) and needed.isdisjoint(suspects):
                searched.append((case, suspects))
                suspected.update(suspects)
                needed.update(case.trial.changes)
    _run_together(runner, [(case, _search(case, suspects, blamed)) for case, suspects in searched])
    for case, suspects in searched:
        if blamed.keys().isdisjoint(case.trial.changes):
            blamed |= _bisect(runner, case, suspects)
    return blamed


def in_own_text(trial: Trial, harms: Harms, innocent: Collection[Change] = ()) -> Blamed:
    """The changes in whose new text the compiler reports a harm."""
    blamed: Blamed = {}
    for harm in harms.values():
        change = harm.origin and trial.draft.change_at(harm.origin)
        if change and change not in innocent:
            blamed.setdefault(change, harm.reason)
    return blamed


def _suspects(case: HarmedTrial) -> list[Change]:
    """The changes that are nearest to the harms, in the order of the text."""
    possible = [change for change in case.trial.changes if change not in case.innocent]
    sources = case.trial.draft.sources
    files = {harm.origin.file for harm in case.harms.values() if harm.origin}
    places = [place for harm in case.harms.values() if harm.symbol and (place := harm.symbol.old_place)]
    lines = {
        (sources.file(place.path), line)
        for place in places
        for line in range(place.first_line, place.last_line + 1)
    }

    def is_near(change: Change) -> bool:
        path, start = change.splices[0].path, change.splices[0].start
        return sources.file(path) in files or (sources.file(path), sources.text(path).line_of(start)) in lines

    near = [change for change in possible if change in case.likely] or list(filter(is_near, possible))
    return sorted(near or possible, key=lambda change: change.splices)


def _run_together(runner: TrialRunner, searches: Sequence[tuple[HarmedTrial, _Search]]) -> None:
    """Run the searches in parallel. No unit reads another's suspects, so one draft serves them all."""
    if not searches:
        return
    draft = runner.untouched.plus(
        dict.fromkeys(change for case, _ in searches for change in case.trial.changes)
    )
    waiting = {
        case.trial.unit: (search, left_out) for case, search in searches if (left_out := next(search, None))
    }
    step = 0
    while waiting:
        step += 1
        runner.name_step(f"Finding the harmful edits among {len(draft.changes):,}, step {step}")
        probes = runner.run(waiting, draft.minus(change for _, group in waiting.values() for change in group))
        for probe in probes:
            search, _ = waiting.pop(probe.unit)
            with suppress(StopIteration):
                waiting[probe.unit] = search, search.send(probe)


def _search(case: HarmedTrial, suspects: Sequence[Change], blamed: Blamed) -> _Search:
    """Narrow down the cause of each harm, confirm it alone, and add it to `blamed`."""
    candidates = {key: set(suspects) for key in case.harms}
    for kept in _halves(suspects) if len(case.trial.changes) > 1 else ():
        probe = yield set(suspects) - kept
        if case.trial.compiled and not probe.compiled:
            continue  # Errors hide the harms that we are looking for.
        made, found = set(probe.changes), case.harms_of(probe)
        for key, harm in case.harms.items():
            if key not in found:
                candidates[key] -= made
            elif found[key].new_code == harm.new_code:
                candidates[key] &= made
        if not any(candidates.values()):
            return
    untried = {
        key: sorted(group) for key, group in candidates.items() if 0 < len(group) <= _MOST_TRIED_SINGLY
    }
    while untried:
        tried = _one_for_each_harm(untried, candidates)
        left_out = set(suspects).difference(tried.values())
        found = case.harms_of((yield left_out)) if left_out else case.harms
        for key, change in tried.items():
            # gcc inlines a function into its callers, so they change too. Name the one that has the edit.
            if key in found and (change not in blamed or _is_inside(change, found[key], case.trial)):
                blamed[change] = _reason(found[key])
            untried[key].remove(change)
        rest = {key: [change for change in group if change not in blamed] for key, group in untried.items()}
        untried = {key: group for key, group in rest.items() if group}


def _is_inside(change: Change, harm: Harm, trial: Trial) -> bool:
    place, splice, sources = harm.symbol and harm.symbol.old_place, change.splices[0], trial.draft.sources
    if not place or sources.file(place.path) != sources.file(splice.path):
        return False
    return place.first_line <= sources.text(splice.path).line_of(splice.start) <= place.last_line


def _halves(suspects: Sequence[Change]) -> Iterator[set[Change]]:
    """The suspects to keep in each probe: first none, and then those whose number has a certain bit set.

    So the probes that show a harm give the bits of its cause's number. The numbers are a Gray code, where
    neighbours differ in one bit. That way two causes in one function are still narrowed down to those two.
    """
    yield set()
    for digit in range((len(suspects) - 1).bit_length()):
        yield {change for number, change in enumerate(suspects) if (number ^ number >> 1) >> digit & 1}


def _one_for_each_harm(
    untried: dict[Hashable, list[Change]], candidates: dict[Hashable, set[Change]]
) -> dict[Hashable, Change]:
    """A change to try for as many harms as possible, such that no harm has two of its candidates tried."""
    tried: dict[Hashable, Change] = {}
    made: set[Change] = set()
    excluded: set[Change] = set()
    for key, (change, *_) in untried.items():
        others = candidates[key] - {change}
        if change not in excluded and made.isdisjoint(others):
            tried[key] = change
            made.add(change)
            excluded |= others
    return tried


def _bisect(runner: TrialRunner, case: HarmedTrial, likely: Collection[Change]) -> Blamed:
    """Add the changes back by halves, and keep each half that does no harm."""
    trial, innocent = case.trial, set(case.trial.changes).intersection(case.innocent)
    answers: dict[frozenset[Change], Harms] = {frozenset(trial.changes): case.harms, frozenset(innocent): {}}
    blamed: Blamed = {}

    def add_back(kept: set[Change], suspects: Sequence[Change]) -> set[Change]:
        draft = trial.draft.minus(set(trial.changes).difference(kept, suspects))
        made = frozenset(draft.reaching(trial.reads))
        if made not in answers:
            runner.name_step(f"Finding the harmful edits in {trial.unit.name}, step {len(answers) - 1}")
            answers[made] = case.harms_of(runner.run([trial.unit], draft)[0])
        if not answers[made]:
            return set(made)
        if len(suspects) == 1:
            blamed[suspects[0]] = _reason(next(iter(answers[made].values())))
            return kept
        middle = len(suspects) // 2
        return add_back(add_back(kept, suspects[:middle]), suspects[middle:])

    # A change that rewrites a likely one can only come back after it.
    without_likely = trial.draft.minus(likely).reaching(trial.reads)
    unlikely = dict.fromkeys(change for change in without_likely if change not in innocent)
    rest = [change for change in trial.changes if change not in unlikely and change not in innocent]
    add_back(add_back(innocent, list(unlikely)), rest)
    return blamed


def _reason(harm: Harm) -> Reason:
    return harm.reason._replace(code_diff=tuple(harm.symbol.diff())) if harm.symbol else harm.reason
