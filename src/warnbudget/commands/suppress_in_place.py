"""Suppressing warnings inside the headers that have them, for users who do not get a library's options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import SILENCE, Suppression
from warnbudget.commands.check import judge
from warnbudget.compile.session import CompileSession
from warnbudget.edits.patch import as_patch
from warnbudget.edits.sources import Sources, build_folder_of
from warnbudget.experiment.lane import Lane
from warnbudget.model.flags import can_be_suppressed, typed
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_file import lanes_of, optional_budget
from warnbudget.project.build import Build
from warnbudget.project.compilers import proving_lanes
from warnbudget.project.inputs import Input, Source
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import did_you_mean, listing, printable
from warnbudget.suppressions.headers import Headers
from warnbudget.suppressions.propose import SuppressRequest, choose
from warnbudget.suppressions.saving import Destination
from warnbudget.suppressions.unsuppressed import silencing_options


@dataclass(frozen=True)
class Wrapping:
    # Each edited header, with the flags that it now ignores.
    headers: Mapping[str, tuple[str, ...]]
    sites: int
    proved_on: tuple[str, ...]
    patch: bytes
    written: bool
    # The headers whose edit failed its proof, and why.
    refused: Mapping[str, str]
    remarks: tuple[str, ...]


def suppress_in_place(
    source: Source,
    *,
    budget: PathLike | None = None,
    flags: Iterable[str] = (),
    everything: bool = False,
    reason: str | None = None,
    expires: date | None = None,
    compilers: Iterable[str] = (),
    write: bool = True,
    today: date | None = None,
) -> Wrapping:
    """What `warnbudget suppress --in-place` does. `source` is a build, and `write=False` is --diff."""
    given = Input.of(source if isinstance(source, Input | Build | Snapshot) else Build(source))
    if given.build is None:
        raise WarnbudgetError("--in-place needs -p BUILD, to prove its edits with.")
    build, current = given.build, optional_budget(budget)
    configs = lanes_of(current)
    database, overrides = build.database(), build.overrides()
    lanes, others = proving_lanes(database.entries, overrides, compilers, configs)
    request = SuppressRequest(
        tuple(map(typed, flags)), everything or not (current or flags), reason=reason, expires=expires
    )
    sources = Sources(
        build.known_roots, configs.shared.ignore, build_folder_of(build.database_file, database)
    )
    with build.session() as session:
        wanted = _entries(request, given, configs, lanes, session)
        lanes = [_as_users_have_it(lane, wanted) for lane in lanes]
        headers = Headers(
            sources, {flag: _note(each, request, today) for flag, each in wanted.items()}, wanted, catalogue()
        )
        proof = headers.proved(session, lanes)
    if write:
        sources.write(proof.draft.contents)
    return Wrapping(
        {path: headers.flags(path) for path in headers.hidden},
        sum(headers.hidden.values()),
        proof.proved_on,
        as_patch(proof.draft),
        write,
        {change.splices[0].path: why.sentence for change, why in proof.refused.items()},
        (*others.remarks, *proof.remarks, *headers.remarks()),
    )


def _entries(
    request: SuppressRequest,
    given: Input,
    configs: BudgetConfigs,
    lanes: Sequence[Lane],
    session: CompileSession,
) -> dict[str, Suppression]:
    """The named flags; or else those that `suppress` would propose, and those that the budget silences."""
    recorded = {flag: entry for flag, entry in configs.shared.suppress.items() if entry.mode == SILENCE}
    if request.flags:
        known = set[str]().union(*(catalogue().flags_of(lane.compiler) or () for lane in lanes))
        for flag in request.flags:
            if flag not in known or not can_be_suppressed(flag):
                names = listing(sorted({lane.compiler.name for lane in lanes}), last="or")
                raise WarnbudgetError(f"--flag {flag} is no warning of {names}.{did_you_mean(flag, known)}")
        return {flag: recorded.get(flag, Suppression()) for flag in request.flags}
    if request.everything:
        chosen = [site.label for lane in lanes for site in session.run(lane.entries, lane.overrides).sites]
    else:
        assert given.build is not None
        snapshot = (
            replace(given, build=None).read(configs)
            if given.logs
            else session.survey(given.build.database(), given.build.overrides())
        )
        chosen = choose(
            judge(snapshot, Destination.of(snapshot, configs, given.config).yardstick), request, catalogue()
        )
    return dict.fromkeys(filter(can_be_suppressed, chosen), Suppression()) | recorded


def _as_users_have_it(lane: Lane, wanted: Mapping[str, Suppression]) -> Lane:
    """Without the project's own -Wno-x for these flags. Of the code, a pragma can change only __LINE__."""
    options = silencing_options(lane.entries)
    hidden = catalogue().switched_by(wanted, lane.compiler)
    dropped = (word for flag in hidden for word in options.get(flag, ()))
    overrides = replace(lane.overrides.without_generated_files(), without=frozenset(dropped))
    return replace(lane, overrides=overrides, compares_code=False)


def _note(entry: Suppression, request: SuppressRequest, today: date | None) -> str:
    expires = request.expires or entry.expires
    words = filter(None, [request.reason or entry.reason, f"expires {expires}" if expires else None])
    return printable(": ".join(filter(None, [str(today or date.today()), "; ".join(words)])))
