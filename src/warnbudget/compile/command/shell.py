"""Reading a command as a shell would, without running it or expanding anything but `VAR=$OTHER`."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from warnbudget.support.lazy_regex import lazy_regex

# Only these end a word. str.split would also split a path at a no-break or an ideographic space.
_BLANKS = " \t\r\n"
_PLAIN_WORD = lazy_regex(f"[^{_BLANKS}]+")
_QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'|\\."""
_WORD = lazy_regex(rf"""(?:{_QUOTED}|[^{_BLANKS}])+""", re.S)
_QUOTING = lazy_regex(rf"""{_QUOTED}|["']""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = lazy_regex(r"""\\([$`"\\])""")
# gcc and clang let a backslash escape any character of a response file, even inside single quotes.
_RESPONSE_QUOTED = r""""((?:[^"\\]|\\.)*)"?|'((?:[^'\\]|\\.)*)'?|(\\.)"""
_RESPONSE_WORD = lazy_regex(rf"(?:{_RESPONSE_QUOTED}|[^{_BLANKS}])+", re.S)

_SEPARATORS = frozenset(["&&", "||", ";", "|"])
_REDIRECTION = lazy_regex(r"[12&]?(?:>>?|<)(.*)", re.S)
_ASSIGNMENT = lazy_regex(r"([A-Za-z_]\w*)=(.*)", re.S)
# Programs that only start the rest of the command, each with its options that take a value.
_LAUNCHERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["ccache", "sccache", "distcc", "icecc", "buildcache", "exec", "export", "command"], ()),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "cmake": ("-E",),  # As in `cmake -E env VAR=x gcc` and `cmake -E __run_co_compile ... -- gcc`.
    "nice": ("-n", "--adjustment"),
    "ionice": ("-c", "-n"),
    "time": ("-f", "-o", "--format", "--output"),
}


class SimpleCommand(NamedTuple):
    """A program with its arguments, and the folder and variables that the words before it set up."""

    words: list[str]
    directory: str
    # An empty value unsets the variable.
    env: dict[str, str]


def split(command: str) -> list[str]:
    """We do not use shlex: it takes seconds on a large database, and keeps the backslash of `"\\$"`."""
    if not any(mark in command for mark in "\"'\\"):
        return _PLAIN_WORD.findall(command)
    return [_QUOTING.sub(_unquoted, word) for word in _WORD.findall(command.replace("\\\n", ""))]


def split_response_file(text: str) -> list[str]:
    def unquoted(found: re.Match[str]) -> str:
        return re.sub(r"(?s)\\(.)", r"\1", "".join(found.groups("")))

    return [re.sub(_RESPONSE_QUOTED, unquoted, word[0], flags=re.S) for word in _RESPONSE_WORD.finditer(text)]


def simple_commands(words: Sequence[str], directory: str) -> Iterator[SimpleCommand]:
    """The programs that a line runs. For `cd sub && CPATH=x ccache gcc a.c >log`, that is `gcc a.c`."""
    exported: dict[str, str] = {}
    for is_separator, group in groupby(words, _SEPARATORS.__contains__):
        part = [] if is_separator else list(_without_redirections(iter(group)))
        command = _without_launchers(part, directory, exported)
        if part[:1] == ["cd"]:
            directory = os.path.normpath(os.path.join(directory, part[-1]))
        elif part[:1] == ["export"]:
            exported = command.env
        elif script := _script_of_a_shell(command.words):
            for inner in simple_commands(split(script), command.directory):
                yield inner._replace(env=command.env | inner.env)
        elif command.words:
            yield command


def _script_of_a_shell(words: Sequence[str]) -> str | None:
    """`gcc a.c` for `sh -c 'gcc a.c'`."""
    is_shell = len(words) == 3 and os.path.basename(words[0]) in ("sh", "bash", "dash")
    return words[2] if is_shell and re.fullmatch(r"-\w*c", words[1]) else None


def _unquoted(found: re.Match[str]) -> str:
    text = found[0]
    if len(text) == 1:
        raise ValueError(f"a {text} is never closed")
    if text[0] == "\\":
        return text[1]
    return text[1:-1] if text[0] == "'" else _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", text[1:-1])


def _without_redirections(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        if word[:1] == "-" or not (redirection := _REDIRECTION.match(word)):
            yield word
        elif not redirection[1]:
            next(words, None)  # The file's name is a word of its own.


def _without_launchers(words: list[str], directory: str, exported: dict[str, str]) -> SimpleCommand:
    env, launcher, remaining = dict(exported), "", iter(words)
    for word in remaining:
        if assignment := _ASSIGNMENT.match(word):
            env[assignment[1]] = os.path.expandvars(assignment[2])
        elif (program := os.path.basename(word).removesuffix(".exe")) in _LAUNCHERS:
            launcher = program
        elif launcher and word.startswith("-"):
            option, value = _launcher_option(word, remaining, _LAUNCHERS[launcher])
            if option in ("-u", "--unset"):
                env[value] = ""
            elif option in ("-C", "--chdir"):
                directory = os.path.normpath(os.path.join(directory, value))
            elif option in ("-i", "-", "--ignore-environment"):
                env = {name: "" for name in os.environ if name != "PATH"}
        else:
            return SimpleCommand([word, *remaining], directory, env)
    return SimpleCommand([], directory, env)


def _launcher_option(word: str, remaining: Iterator[str], with_value: Sequence[str]) -> tuple[str, str]:
    """An option and its value, from `-u NAME`, `-uNAME` or `--unset=NAME`."""
    if word in with_value:
        return word, next(remaining, "")
    option, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
    return option, value
