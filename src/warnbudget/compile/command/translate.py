"""Giving one compiler the commands that were written for another."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Sequence

from warnbudget.compile.command import shell
from warnbudget.compile.command.arguments import Argument, parse_arguments, words_of
from warnbudget.compile.command.compilers import Compilers, InstalledCompiler, Reaction
from warnbudget.compile.command.database import Entry, is_hipcc
from warnbudget.compile.command.driver import SOURCE, DriverQuestion, Variables
from warnbudget.model.option_table import MAPPINGS_OPTION, Trait
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.memo import Memo

_DRAFT_NAMES = {"++20": "++2a", "++23": "++2b", "++26": "++2c", "c23": "c2x", "gnu23": "gnu2x"}
_STANDARD = lazy_regex("(?:{})$".format("|".join(map(re.escape, _DRAFT_NAMES))))
# As in `aarch64-linux-gnu-g++-12`.
_DRIVER_NAME = lazy_regex(r"(?:(?P<triple>\w+-[\w.-]+)-)?(?P<driver>clang\+*|gcc|g\+\+|cc|c\+\+)(?:-[\d.]+)?")
# The parts of a triple that say which system it is for. The vendor (`pc`, `redhat`) does not matter.
_SYSTEM = lazy_regex(r"linux|android|musl|darwin|windows|mingw|bsd|eabi(?:hf)?|elf|wasi")
_CLANG_REFUSES = ("-Werror=unknown-warning-option", "-Werror=ignored-optimization-argument")
_log = logging.getLogger(__name__)


class Translator:
    """Learns which options a compiler has by trying them."""

    def __init__(self, compilers: Compilers) -> None:
        self._compilers = compilers
        self._recorded = Memo(self._family_and_triple)
        self._hipcc_options = Memo(_hipcc_options)
        self._lacked: dict[tuple[object, ...], set[Argument]] = {}

    def translated(
        self, options: Sequence[Argument], entry: Entry, installed: InstalledCompiler, is_foreign: bool
    ) -> list[Argument]:
        """The options for `installed`, which takes the place of the entry's compiler.

        Within one family we leave out nothing unless `is_foreign`. After an upgrade, the user needs to hear
        of an option that the new release lacks.
        """
        family, triple = self._recorded[entry.compiler, entry.env]
        implied: list[str] = []
        if installed.is_clang and not is_hipcc(installed.executable):
            if is_hipcc(entry.compiler) and entry.source_language == "hip" and triple:
                targets = words_of(argument for argument in options if argument.has(Trait.GPU_TARGET))
                implied += self._hipcc_options[entry.compiler, tuple(targets), entry.env]
            if triple and _system(triple) != _system(installed.plan.triple) and not _named_triple(installed):
                implied.append(f"--target={triple}")
        options = [*parse_arguments(implied), *options]
        if is_foreign or family not in (None, installed.compiler.family):
            return self._usable(options, entry, installed)
        return options

    def _family_and_triple(self, command_and_env: tuple[str, Variables]) -> tuple[str | None, str | None]:
        try:
            recorded = self._compilers.find(*command_and_env)
        except WarnbudgetError:  # It is not installed here, so its name is all that we have.
            name = _DRIVER_NAME.fullmatch(os.path.basename(command_and_env[0]))
            family = {"gcc": "gcc", "g++": "gcc", "clang": "clang", "clang++": "clang"}
            return (family.get(name["driver"]), name["triple"]) if name else (None, None)
        return recorded.compiler.family, recorded.plan.triple

    def _usable(
        self, options: Sequence[Argument], entry: Entry, installed: InstalledCompiler
    ) -> list[Argument]:
        def lacked(some: Iterable[Argument]) -> set[Argument]:
            doubtful = tuple(argument for argument in some if not _is_portable(argument, installed))
            key = (installed.executable, installed.env, entry.source_language, doubtful)
            if key not in self._lacked:
                self._lacked[key] = self._try(doubtful, entry, installed)
                _log.debug("%s lacks %s", installed.executable, words_of(self._lacked[key]))
            return self._lacked[key]

        refused = lacked(options)
        drafts = {argument: draft for argument in refused if (draft := _draft_spelling(argument))}
        refused = (refused - drafts.keys()) | {
            argument
            for argument, draft in drafts.items()
            if lacked([*_gpu_runtime(options, installed), draft])
        }
        return [drafts.get(argument, argument) for argument in options if argument not in refused]

    def _try(self, options: Sequence[Argument], entry: Entry, installed: InstalledCompiler) -> set[Argument]:
        """The options that the compiler refuses."""
        language, strict = entry.source_language, _CLANG_REFUSES if installed.is_clang else ()
        directory = entry.directory if os.path.isdir(entry.directory) else os.sep

        def knows(warnings: Sequence[Argument]) -> bool:
            words = [*words_of(warnings), *strict]
            return self._compilers.try_warning_options(installed, language, words) is not Reaction.FAILS

        def works(arguments: Sequence[Argument]) -> bool:
            # The mapping file may exist only as edited contents.
            words = words_of(
                argument.with_value(os.devnull) if argument.name == MAPPINGS_OPTION else argument
                for argument in arguments
            )
            command = (*words, *strict, "-fsyntax-only", "-x", language, SOURCE)
            return DriverQuestion(installed.executable, command, ".c", directory, installed.env).ask()[0]

        warnings = [argument for argument in options if argument.has(Trait.WARNING)]
        runtime = _gpu_runtime(options, installed)
        others = [argument for argument in options if argument not in warnings and argument not in runtime]
        kept = runtime + _accepted(others, lambda some: works([*runtime, *some]))
        if others and kept == runtime and not works(runtime):
            kept += others  # It refuses everything. Let the compile fail, and say why.
        # An option can need one that comes later, as -march=armv8-a needs --target=aarch64.
        for argument in others:
            if argument not in kept and len(kept) > len(runtime) and works([*kept, argument]):
                kept.append(argument)
        return set(options).difference(kept, _accepted(warnings, knows))


def _accepted(options: Sequence[Argument], works: Callable[[Sequence[Argument]], bool]) -> list[Argument]:
    """Tries all at once, and halves what fails. Each try also has the options that were accepted before."""
    accepted: list[Argument] = []
    waiting = [options] if options else []
    while waiting:
        part = waiting.pop()
        if works([*accepted, *part]):
            accepted += part
        elif len(part) > 1:
            waiting += part[len(part) // 2 :], part[: len(part) // 2]
    return accepted


def _is_portable(argument: Argument, installed: InstalledCompiler) -> bool:
    can_forward = installed.is_clang or not (argument.forwarder or "").startswith(("-Xclang", "-Xarch"))
    return argument.is_input or (argument.has(Trait.PORTABLE) and can_forward)


def _gpu_runtime(options: Sequence[Argument], installed: InstalledCompiler) -> list[Argument]:
    return [argument for argument in options if installed.is_clang and argument.has(Trait.GPU_RUNTIME)]


def _draft_spelling(argument: Argument) -> Argument | None:
    """`-std=c++2b` for `-std=c++23`."""
    if not (argument.option.startswith("-std=") and _STANDARD.search(argument.option)):
        return None
    return next(parse_arguments([_STANDARD.sub(lambda found: _DRAFT_NAMES[found[0]], argument.option)]))


def _system(triple: str) -> list[str]:
    return [triple.partition("-")[0], *_SYSTEM.findall(triple)]


def _named_triple(installed: InstalledCompiler) -> str | None:
    name = _DRIVER_NAME.fullmatch(os.path.basename(installed.executable))
    return name["triple"] if name else None


def _hipcc_options(command: tuple[str, tuple[str, ...], Variables]) -> list[str]:
    """What hipcc gives its clang before the command's own options, without that clang's own headers."""
    hipcc, targets, env = command
    marker = "-Wno-error"
    words = (*targets, marker, "-c", "-x", "hip", SOURCE, "-###")
    _, output = DriverQuestion(hipcc, words, ".hip", os.sep, (*env, ("HIPCC_VERBOSE", "1"))).ask()
    found = re.search(rf"^hipcc-cmd: +\S+ (.*?) \W?{marker}\b", output, re.M)
    added = parse_arguments(shell.split(found[1]) if found else [])
    return words_of(
        argument
        for argument in added
        if not (argument.has(Trait.INCLUDE_FOLDER) and "/lib/clang/" in argument.value)
    )
