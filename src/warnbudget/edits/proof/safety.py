"""Whether an edit is safe. Every rule is here, in the order in which an edit meets them.

1. `file_refusal`: the file is the project's own, and every unit that reads it can be compiled.
2. `text_refusal`: the edit spoils no macro, no other #if branch and no comment.
3. `damage`: every unit that reads the file compiles on every lane, to the same code.
4. `new_site`: no lane has a site that it did not have.
5. `unproved`: some lane compiled the edited line, or else the same code shows nothing.

blame.py finds which edit did a harm, and fix_loop.py decides what to compile next.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from warnbudget.compile.code.compare import ChangedSymbol
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft, Origin
from warnbudget.edits.proof.include_scan import IncludeScan
from warnbudget.edits.proof.trial import Trial, TrialRunner, problem_of
from warnbudget.edits.reasons import Reason, Why
from warnbudget.experiment.coverage.compiled_sources import Spot, spots_touching
from warnbudget.experiment.coverage.coverage import Coverage
from warnbudget.experiment.difference import CodeStatus, is_whole
from warnbudget.model.site import Site
from warnbudget.source.edit_safety import why_unsafe
from warnbudget.source.file import SourceFile
from warnbudget.source.splice import Splice

# Whatever the code around them is, the edits for these flags leave the program as it was.
_NEUTRAL_FLAGS = frozenset(
    f"-W{name}"
    for name in """c++11-extra-semi c++98-compat-extra-semi extra-semi extra-semi-stmt newline-eof
    inconsistent-missing-destructor-override inconsistent-missing-override suggest-destructor-override
    suggest-override unused-parameter reorder reorder-ctor
    bitwise-op-parentheses logical-op-parentheses shift-op-parentheses""".split()  # noqa: SIM905
)
_NEUTRAL_FAMILIES = ("-Wlifetime-safety", "-Wdocumentation")
_POINTER_DECLARATION = re.compile(r"[\w>](?<!\breturn)(?<!\belse)(?<!\bdo)\s*\*+\s*(?:const\s+)?\w*\s*=\s*$")
CHANGED_MEANWHILE = Reason(
    Why.CHANGED_MEANWHILE, "the file, or one compiled with it, changed while warnbudget ran; run again"
)


class Harm(NamedTuple):
    """One thing that is wrong in a trial: an error, a function with other code, or a new site."""

    reason: Reason
    # Where the compiler reports it.
    origin: Origin | None = None
    # The function or variable whose code differs.
    symbol: ChangedSymbol | None = None

    @property
    def new_code(self) -> tuple[str, ...]:
        """The first lines that differ."""
        return self.symbol.new_code if self.symbol else ()


# By a key that is the same for the same harm in any draft.
Harms = dict[Hashable, Harm]


class EditSafety:
    def __init__(self, runner: TrialRunner) -> None:
        self._runner, self._sources = runner, runner.sources
        self.includes = IncludeScan(runner.sources)
        self._macro_bodies: dict[str, set[str]] = {}
        # The real paths whose proof no longer holds, because someone changed a file during the run.
        self.changed_meanwhile: set[str] = set()
        self._spot_refusals: dict[Spot, Reason | None] = {}

    def file_refusal(self, paths: Iterable[str]) -> Reason | None:
        """Why one of these files must not be edited. None if all may be."""
        for path in paths:
            file = self._sources.file(path)
            if file in self.changed_meanwhile:
                return CHANGED_MEANWHILE
            if why := self._sources.refusal(path):
                return Reason(Why.NOT_EDITABLE, f"the file {why}", path)
            if file not in self._runner.reads:
                return Reason(Why.NOT_EDITABLE, "the file is not compiled", path)
            for unit in self._runner.failed_on_own_lane:
                if self.includes.may_read(unit.entry, file):
                    sentence = "a file that does not compile may include this one"
                    return Reason(Why.NOT_EDITABLE, sentence, unit.name)
        return None

    def text_refusal(self, site: Site, file: SourceFile, splices: Sequence[Splice]) -> Reason | None:
        """`splices` are what the fix for `site` does to `file`."""
        if any(self._edits_macro_for_one_use(site, file, splice) for splice in splices):
            return Reason(Why.NOT_EDITABLE, "the fix is in a macro's definition, which has other uses")
        why = (
            why_unsafe(file, splices)
            or _braces_depend_on_an_if(site, file, splices[0].start)
            or self._semicolon_depends_on_a_macro(site, file, splices[0].start)
        )
        return Reason(Why.UNSAFE_TEXT, why) if why else None

    def damage(self, trial: Trial) -> Harms:
        """The trial's errors, or else its changed code. Unlike a new site, no further edit can mend these."""
        lane, difference = trial.unit.lane, trial.difference
        if not trial.compiled:
            return _errors(trial)
        strict = [change for change in trial.changes if not change.may_alter_code]
        if not (difference and strict):
            return {}
        if difference.changed_symbols and len(strict) < len(trial.changes):
            # The other changes may alter the code. So compare with the code that they give by themselves.
            difference = self._runner.compare(trial.unit, trial.draft.minus(strict), trial.draft)
        if difference.code is CodeStatus.UNAVAILABLE or not is_whole(difference.before):
            reason = Reason(Why.NO_CODE, "no code can be generated for a file that reads it", trial.unit.name)
            return {Why.NO_CODE: Harm(reason)}
        changed = {symbol.symbol: symbol for symbol in difference.changed_symbols}
        sentence = "the edit would change the generated code"
        reason = Reason(Why.CHANGES_CODE, sentence, trial.unit.name, lane=lane.name)
        return {name: Harm(reason._replace(symbol=name), symbol=symbol) for name, symbol in changed.items()}

    def unproved(self, draft: Draft) -> dict[Change, Reason]:
        """The changes that no trial can prove. Every unit must have been surveyed."""
        refused = {
            change: reason
            for change in draft.changes
            if (reason := self.file_refusal(splice.path for splice in change.all_splices))
        }
        spots = {
            change: list(self._spots(change))
            for change in draft.changes
            if not (change.is_neutral or change.may_alter_code or change in refused)
        }
        if unknown := {spot for group in spots.values() for spot in group}.difference(self._spot_refusals):
            coverage = Coverage.of_baseline(self._runner.experiment, {file for file, _ in unknown})
            answers = coverage.not_compiled(sorted(unknown))
            for spot in unknown:
                why = answers.get(spot)
                self._spot_refusals[spot] = Reason(Why.NOT_COMPILED, why.value) if why else None
        for change, group in spots.items():
            if reason := next(filter(None, map(self._spot_refusals.get, group)), None):
                refused[change] = reason
        return refused

    def _semicolon_depends_on_a_macro(self, site: Site, file: SourceFile, offset: int) -> str | None:
        """The `;` of `LOG(x);` is extra where LOG is `{}`, and needed where LOG is a call."""
        if "extra-semi" not in site.label:
            return None
        outline = file.outline
        last = outline.between(0, offset).stop - 1
        name = outline.partner(last) - 1 if outline.text(last) == ")" else last
        if outline.is_word(name) and len(self._definitions(outline.text(name))) > 1:
            return "the `;` follows a macro with several definitions, and another one may need it"
        return None

    def _definitions(self, macro_name: str) -> set[str]:
        """The bodies that the macro has in the project's files, in any #if branch."""
        if macro_name not in self._macro_bodies:
            files = map(self._sources.text, filter(self._sources.is_in_root, self._runner.reads))
            macros = (macro for file in files if macro_name in file.text for macro in file.macros)
            self._macro_bodies[macro_name] = {macro.body for macro in macros if macro.name == macro_name}
        return self._macro_bodies[macro_name]

    def _edits_macro_for_one_use(self, site: Site, file: SourceFile, splice: Splice) -> bool:
        """A warning about the #define itself lies in it, and has no notes on how it was expanded."""
        definition = file.definition_at(splice.start)
        if definition is None:
            return False
        lines = range(file.line_of(definition.start), file.line_of(definition.end) + 1)
        return (
            bool(site.notes) or self._sources.name(site.path or "") != splice.path or site.line not in lines
        )

    def _spots(self, change: Change) -> Iterator[Spot]:
        """The tokens on disk that the change edits."""
        for splice in change.splices:
            offsets = spots_touching(self._sources.text(splice.path), splice.start, splice.end)
            yield from (Spot(self._sources.file(splice.path), offset) for offset in offsets)


def is_neutral(site: Site, file: SourceFile, offset: int) -> bool:
    """Whether the edit at this offset is of a kind that cannot change code, such as adding `override`."""
    if site.label == "-Wzero-as-null-pointer-constant":
        # As an argument, nullptr can select another overload. In `T* p = 0` it cannot.
        return _POINTER_DECLARATION.search(file.code, max(0, offset - 200), offset) is not None
    return site.label in _NEUTRAL_FLAGS or site.label.startswith(_NEUTRAL_FAMILIES)


def new_site(trial: Trial, site: Site) -> Reason:
    """The reason to refuse the edit that brought this site up, if no further edit removes it."""
    lane = trial.unit.lane
    where = "" if lane.is_own and lane.name == lane.compiler.name else f" on {lane.name}"
    sentence = f"the edit would add {site.label}{where}"
    return Reason(Why.NEW_SITE, sentence, str(site), lane.compiler, site.label, lane=lane.name)


def _braces_depend_on_an_if(site: Site, file: SourceFile, offset: int) -> str | None:
    """Where braces belong depends on the number of elements, which another #if branch may change."""
    if site.label != "-Wmissing-braces":
        return None
    start, end = file.code.rfind(";", 0, offset), file.code.find(";", offset)
    start = max(start, file.code.find("=", start + 1, offset))
    if file.has_conditional_between(start, end):
        return "the initializer has an #if, so another configuration may need its braces elsewhere"
    return None


def _errors(trial: Trial) -> Harms:
    lane = trial.unit.lane
    sentence = f"the edit does not compile on {lane.name}"
    reason = Reason(Why.DOES_NOT_COMPILE, sentence, problem_of(trial.outcome), lane.compiler, lane=lane.name)
    harms: Harms = {}
    for error in trial.outcome.snapshot.errors:
        origin = trial.draft.origin(error, lane.compiler, trial.reads)
        harms[origin or error.location, error.message] = Harm(reason._replace(detail=str(error)), origin)
    return harms or {Why.DOES_NOT_COMPILE: Harm(reason)}
