"""Recognising a compile command in a log, and its compiler from the program's name."""

import contextlib
import shlex
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from warnbudget.logs.syntax.grammar import names_compiler
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import is_source

_ARGUMENT = lazy_regex(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""")
_END_OF_A_PREFIX = lazy_regex(r"[\]:|>=]")
_SHELL_OPERATOR = lazy_regex(r"&&|\|\|?|;|\d?>.*")
_ACTIONS = frozenset(["-c", "/c", "-o", "-fsyntax-only", "-dc"])
_ONLY_PREPROCESSES = frozenset(["-cc1", "-E", "-MM"])
_OUTPUT = lazy_regex(r"[-/]Fo:?(.+)")
# Programs that take a source and -o, and do not compile it.
_NO_COMPILER = lazy_regex(r"(?:^|/)(?:libtool|depcomp|dtrace|objcopy|windres|clang-tidy|echo|printf)$")


class CommandLine(NamedTuple):
    driver: str
    sources: tuple[str, ...]
    output: str | None
    arguments: tuple[str, ...]


def read(line: str) -> CommandLine | None:
    if " -" not in line and " /c " not in line:
        return None
    quoted = '"' in line or "'" in line or "\\ " in line
    words = list(map(_unquoted, _ARGUMENT.findall(line))) if quoted else line.split()
    action = next((index for index, word in enumerate(words) if word in _ACTIONS), 0)
    at = _known_driver(words, action)
    at = _unknown_driver(words, action) if at is None else at
    if at is None or not _ONLY_PREPROCESSES.isdisjoint(words):
        return None
    arguments = words[at + 1 :]
    pairs = list(zip(["", *arguments], arguments, strict=False))
    sources = tuple(
        word for before, word in pairs if word[:1] != "-" and is_source(word) and before != "-include"
    )
    output = next((word for before, word in pairs if before == "-o"), None)
    if output is None and "Fo" in line:
        output = next((found[1] for found in map(_OUTPUT.fullmatch, arguments) if found), None)
    own = tuple(takewhile(lambda word: word[:1] == "-" or not _SHELL_OPERATOR.fullmatch(word), arguments))
    return CommandLine(_without_prefix(words[at]), sources, output, own) if sources else None


@lru_cache(256)
def compiler_named(driver: str) -> Compiler | None:
    """The compiler of a driver that has its version in its name, such as `x86_64-linux-gnu-g++-12`."""
    name = _program(driver)
    return parse_compiler(name) or parse_compiler("-".join(name.split("-")[-2:]))


@lru_cache(256)
def family_named(driver: str) -> str | None:
    name = _program(driver).lower()
    if "clang" in name or "hipcc" in name:
        return "clang"
    if name in ("nvcc", "cl"):
        return "msvc" if name == "cl" else name
    return "gcc" if any(word in name for word in ("gcc", "g++", "cc1")) else None


def _known_driver(words: list[str], action: int) -> int | None:
    """The index of the compiler's name among the words before `action`, such as -c.

    The last one is taken, because a CI job's label may be a compiler's name too. An option's value, as in
    `nvcc -ccbin g++`, is taken only if there is no other.
    """
    named = [
        at
        for at, word in enumerate(words[:action])
        if word[:1] != "-" and names_compiler(_without_prefix(word))
    ]
    not_values = [at for at in named if not (at and words[at - 1][:1] == "-" and "=" not in words[at - 1])]
    return max(
        not_values or [at for at in named if words[at - 1] not in ("-x", "-I", "-isystem")], default=None
    )


def _unknown_driver(words: list[str], action: int) -> int | None:
    """The index of a program of any name that is given -c and a source. It is a compiler or its wrapper."""
    has_object = any(word.endswith((".o", ".obj")) for word in words[action:])
    if "-c" not in words or not ((has_object and "-o" in words) or any(word[:2] == "-W" for word in words)):
        return None
    at = next(at for at, word in enumerate(words) if word[:1] == "-" and word.strip("-")) - 1
    if at >= 0 and is_source(words[at]):
        at -= 1
    return None if at < 0 or words[at].endswith(":") or _NO_COMPILER.search(words[at]) else at


def _without_prefix(word: str) -> str:
    """`gcc` for `INFO:root:gcc`."""
    return _END_OF_A_PREFIX.split(word)[-1]


@lru_cache(4096)
def _unquoted(word: str) -> str:
    """The word without shell quotes. A backslash before anything but a space is part of a Windows path."""
    if '"' in word or "'" in word or "\\ " in word:
        with contextlib.suppress(ValueError):
            return " ".join(shlex.split(word))
    return word.strip("\"'")


def _program(driver: str) -> str:
    return driver.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
