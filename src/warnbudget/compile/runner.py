"""The caller's side of a compile: make the job, look in the cache, and store what the worker returns."""

import contextlib
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from warnbudget.compile import records
from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.file_view import Memo
from warnbudget.compile.cache.store import Cache, key_of
from warnbudget.compile.command.arguments import Argument, parse_arguments, words_of
from warnbudget.compile.command.compilers import Compilers, InstalledCompiler
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.driver import SOURCE, DriverQuestion, Variables
from warnbudget.compile.command.rewrite import CompileOverrides, rewritten
from warnbudget.compile.command.translate import Translator
from warnbudget.compile.job import READS_ONLY, Job
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import Launcher
from warnbudget.compile.run.worker import CompileRequest, CompileResult, execute
from warnbudget.model import options
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import MAPPINGS_OPTION, Trait, look_up
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Result, Unit

_NOT_FOR_GCC = ("hip", "cuda", "cl")
# With one of these set, a compiler writes a file, or prints more than its warnings.
_UNSET_VARIABLES = (
    *("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "HIPCC_VERBOSE"),
    *("CC_PRINT_OPTIONS", "CC_PRINT_HEADERS", "CC_PRINT_PROC_STAT", "CC_LOG_DIAGNOSTICS"),
)
_log = logging.getLogger(__name__)


class RunContext:
    """What all the compiles of one run share on the caller's side."""

    def __init__(self, checkout: Checkout, cache: Cache) -> None:
        self.checkout, self.cache, self.probes = checkout, cache, Probes(checkout.roots)
        self.compilers = Compilers(self.probes.driver, cache)
        self.translator = Translator(self.compilers)

    def compiler(self, command: str, env: Iterable[tuple[str, str | None]] = ()) -> Compiler:
        return self.compilers.find(command, _variables(env)).compiler

    def compiler_version(self, command: str, env: Iterable[tuple[str, str | None]] = ()) -> str:
        return self.compilers.find(command, _variables(env)).version


class JobRunner:
    """It sees each file as it was at the first look, so it serves one batch of units, on one thread."""

    def __init__(self, context: RunContext, overrides: CompileOverrides, code: bool | str) -> None:
        self._context, self._code = context, code
        self._overrides = replace(overrides, contents=dict(overrides.contents))
        self._checkout, self._cache = context.checkout, context.cache
        self._view = context.probes.view(overrides.contents)
        # Most units share their folder and their options with many others.
        self._real_folder: Memo[str, str] = Memo(os.path.realpath)
        self._described = Memo(self._describe)

    def job(self, entry: Entry) -> Job | None:
        """None for a unit in a language that a borrowed compiler does not have."""
        context, overrides = self._context, self._overrides
        env = _variables((*entry.env, *overrides.env))
        installed = context.compilers.find(overrides.compiler or entry.compiler, env)
        if overrides.foreign and not installed.is_clang and entry.spoken_language in _NOT_FOR_GCC:
            return None
        chosen = rewritten(entry, overrides, installed.is_clang)
        if overrides.compiler or overrides.foreign:
            chosen = context.translator.translated(chosen, entry, installed, overrides.foreign)
        chosen += parse_arguments(overrides.extra)
        question = driver_question(entry, installed, chosen)
        plan = context.probes.driver.plans[question]
        if not plan.passes and os.path.isdir(entry.directory):  # A wrapper may need the unit's own folder.
            question = question._replace(directory=entry.directory)
            plan = context.probes.driver.plans[question]
        return Job(
            entry,
            overrides,
            self._code,
            self._checkout.roots,
            installed.compiler,
            installed.version,
            tuple(chosen),
            question,
            plan,
        )

    def cached(self, job: Job) -> Outcome | None:
        for code in (False, READS_ONLY) if job.code == READS_ONLY else (job.code,):
            if result := self._look_up(job, code):
                with contextlib.suppress(ValueError, TypeError):  # The cache may be damaged.
                    return self._outcome(job, result)
        return None

    def request(self, job: Job) -> CompileRequest:
        _log.debug("compiling %s", job.entry.file)
        if job.code and (usual := self._look_up(job, False)):
            return CompileRequest(job, usual.reads, usual.sites)
        keys = (self._key(job, code) for code in (False, job.code) if job.overrides.contents)
        latest = next(filter(None, (self._cache.latest(key, self._checkout) for key in keys)), None)
        return CompileRequest(job, latest.reads if latest else ())

    def mismatch(self, job: Job, result: CompileResult) -> str | None:
        """Why a result may not be what the job gives with our compiler and files. None if it is."""
        if result.fingerprint != job.plan.fingerprint:
            return "the compiler differs there"
        if result.dependencies is None:
            return result.too_hard
        if result.dependencies.state(self._view) == result.state:
            return None
        for path, digest in result.digests.items():
            if digest != (self._view.content_digest[path] or b""):
                return f"{job.roots.resolve(path)} differs there"
        return "a header, link or include folder that it looks for differs there"

    def accept(self, job: Job, result: CompileResult) -> Outcome:
        """Stores the result if it can be used again."""
        if not (result.failure or result.doubts):
            self._store(job, result)
        return self._outcome(job, result)

    # The cache.

    def _look_up(self, job: Job, code: bool | str) -> CompileResult | None:
        if (found := self._cache.get(self._key(job, code), self._view)) is None:
            return None
        generated, _, sites = found[1].partition("\0")
        return CompileResult(job.plan.fingerprint, sites, code=generated or None, reads=found[0].reads)

    def _store(self, job: Job, result: CompileResult) -> None:
        if (why_not := self.mismatch(job, result)) or result.dependencies is None:
            _log.debug("not caching %s: %s", job.entry.file, why_not)
            return
        texts = (
            {job.code: f"{result.code or ''}\0{result.sites}"}
            if result.code or job.code == READS_ONLY
            else {}
        )
        if result.has_usual_sites and job.code != READS_ONLY:
            texts[False] = f"\0{result.sites}"
        for code, text in texts.items():
            self._cache.put(self._key(job, code), result.dependencies, result.state, text, self._view)

    def _key(self, job: Job, code: bool | str) -> bytes:
        """All that decides the result, apart from the files that it depends on."""
        entry, checkout = job.entry, self._checkout
        facts = [job.plan.fingerprint, entry.directory, checkout.roots.resolve(entry.file), repr(entry.env)]
        facts += [f"{job.is_syntax_only} {job.overrides.keep_fatal} {code}", *self._deciding_words(job)]
        # A mapping file's absolute patterns stop matching when the checkout moves.
        mappings = (argument.value for argument in job.options if argument.option.startswith(MAPPINGS_OPTION))
        facts += [os.fsdecode(self._view.read(job.absolute(path)) or b"") for path in mappings]
        # Code holds the checkout's own path wherever __FILE__ is, so it cannot move along.
        return key_of(checkout.portable_command("\0".join(facts)) + (entry.file if code else ""))

    def _deciding_words(self, job: Job) -> list[str]:
        """The plan has the language. And where no warning is fatal, -Wno-error=x changes nothing."""
        deciding = [argument for argument in job.options if not argument.option.startswith("-x")]
        demotions = [argument.option for argument in deciding if _is_demotion(argument)]
        if demotions and not job.overrides.keep_fatal:
            compilers, tolerant = self._context.compilers, "-Wno-unknown-warning-option"
            installed = compilers.find(job.executable, job.question.env)
            words = [*sorted(set(demotions)), *([tolerant] if tolerant in job.words else [])]
            # Unless the compiler complains that it lacks one of those flags.
            if compilers.try_warning_options(installed, job.entry.spoken_language, words) == "quiet":
                deciding = [argument for argument in deciding if not _is_demotion(argument)]
        return _without_empty_brackets(words_of(deciding))

    # The outcome.

    def _outcome(self, job: Job, result: CompileResult) -> Outcome:
        overrides, unit = job.overrides, self._unit(job.entry)
        problems = [Problem(f"{unit.source}: {doubt}", doubt.kind, unit.name) for doubt in result.doubts]
        if result.failure:
            problems = [Problem(f"{unit.source} did not compile: {result.failure}", Kind.FAILED, unit.name)]
        recorded = [word for word in job.entry.arguments if word not in overrides.without]
        words = job.words if overrides.foreign else [*recorded, *overrides.extra]
        shown, about_warnings = self._described[
            job.plan.warnings_before, options.shared(words), job.plan.warnings_after
        ]
        sites = records.from_text(result.sites)
        printed = tuple(count for record in sites for count in record.printed)
        without_sites = Snapshot(
            errors=result.errors,
            problems=tuple(problems),
            compilers=(job.compiler,),
            results=(Result(unit, printed, not result.failure, job.compiler, shown),),
            targets=job.plan.targets,
            warning_options=frozenset([about_warnings]),
            syntax_only=job.is_syntax_only,
            compiler_version=job.compiler_version,
        )
        source, compiled = str(unit.source), not result.failure
        return Outcome(job.entry, without_sites, sites, source, compiled, False, result.reads, result.code)

    def _describe(
        self, parts: tuple[Sequence[str], Sequence[str], Sequence[str]]
    ) -> tuple[tuple[str, ...], str]:
        """The options to show for a unit, with the warning options that a wrapper adds around them."""
        before, own, after = parts
        words = [*(word for word in before if word not in own), *own]
        words += [word for word in after if word not in own or word.startswith("-W")]
        return tuple(map(self._checkout.from_root, words)), options.about_warnings(words)

    def _unit(self, entry: Entry) -> Unit:
        """Named by its output from the root, and also from the build folder, as ninja names it."""
        roots, output = self._checkout.roots, entry.output
        names = [roots.resolve(os.path.normpath(os.path.join(entry.directory, output or entry.file)))]
        real = os.path.normpath(os.path.join(self._real_folder[entry.directory], output or ""))
        if output and entry.home and real.startswith(entry.home + os.sep):
            names.append(real[len(entry.home) + 1 :])
        spelled = roots.resolve(output) if output and os.path.isabs(output) else output
        return Unit(tuple(dict.fromkeys(names)), roots.resolve(entry.file), spelled)


def driver_question(entry: Entry, installed: InstalledCompiler, chosen: Sequence[Argument]) -> DriverQuestion:
    """The command without the options that differ from unit to unit, which the driver only passes on."""
    inputs = [argument for argument in chosen if argument.is_input]
    named = (
        argument
        for argument in inputs
        if os.path.normpath(os.path.join(entry.directory, argument.option)) == entry.file
    )
    source = next(named, inputs[-1] if inputs else None)
    words: list[str] = []
    for argument in chosen:
        if argument is source:
            words.append(SOURCE)
        elif not argument.has(Trait.PASSED_ON) or argument.words[0].startswith("-Xarch"):
            words += argument.words
    # A command that also links uses options that -c would leave unused.
    if "-c" in entry.arguments or any(look_up(word).has(Trait.ACTION) for word in entry.arguments):
        words.append("-S" if "-S" in entry.arguments else "-c")
    may_name_a_file = entry.env or any(os.sep in word or "." in word for word in words)
    directory = entry.directory if may_name_a_file and os.path.isdir(entry.directory) else os.sep
    suffix = os.path.splitext(source.option if source else entry.file)[1]
    return DriverQuestion(
        installed.executable, tuple(_without_empty_brackets(words)), suffix, directory, installed.env
    )


def _variables(env: Iterable[tuple[str, str | None]]) -> Variables:
    values = {name: value or "" for name, value in env}
    return tuple(sorted((values | dict.fromkeys(_UNSET_VARIABLES, "")).items()))


def _is_demotion(argument: Argument) -> bool:
    return argument.option.startswith("-Wno-error=") and argument.forwarder in (None, "-Xclang")


def _without_empty_brackets(words: list[str]) -> list[str]:
    """Generated files put these two around the options that we have just left out."""
    start, end = "--start-no-unused-arguments", "--end-no-unused-arguments"
    kept: list[str] = []
    for word in words:
        if word == end and kept[-1:] == [start]:
            kept.pop()
        else:
            kept.append(word)
    return kept


class Runner(JobRunner):
    """The form that the session still uses."""

    def __init__(self, overrides: CompileOverrides, code: bool, _: str, toolchains: Any, *__: object) -> None:
        super().__init__(toolchains.context, overrides, code)
        self._lock = threading.Lock()
        self.recalled = self.cached

    def obtained(self, job: Job, launcher: Launcher) -> Outcome:
        with self._lock:
            request = self.request(job)
        result = execute(request, launcher, self._context.probes)
        with self._lock:
            return self.accept(job, result)
