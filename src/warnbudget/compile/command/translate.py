"""Giving one compiler the commands that were written for another."""

import os
import re
from collections.abc import Sequence

from warnbudget.compile.command.arguments import Group, groups, words_of
from warnbudget.compile.command.database import Entry
from warnbudget.compile.run.process import query

_EVERYWHERE = re.compile(r"-[DUIx]|-i(?:system|quote|dirafter|nclude|macros)")
# Without these a GPU compile cannot start, so no other option can be tried.
_FINDS_GPU_RUNTIME = re.compile(
    r"--?no-?(?:gpu|cuda|offload)-?(?:inc|lib)|--(?:rocm|hip|cuda)-(?:[\w-]+-)?path"
)
_DRAFT_NAMES = {"++20": "++2a", "++23": "++2b", "++26": "++2c", "c23": "c2x", "gnu23": "gnu2x"}
_STANDARD = re.compile("(?:{})$".format("|".join(map(re.escape, _DRAFT_NAMES))))


class Translator:
    """Learns which options a compiler has by trying them, each only once."""

    def __init__(self) -> None:
        self._has: dict[tuple[str, str], dict[Group, bool]] = {}

    def translated(
        self, options: Sequence[Group], executable: str, is_clang: bool, entry: Entry
    ) -> list[Group]:
        has = self._has.setdefault((executable, entry.spoken_language), {})
        start = [executable, *words_of(each for each in options if _FINDS_GPU_RUNTIME.match(each.option))]
        if not is_clang:
            start = [executable]
        ending = ["-Werror=unknown-warning-option"] * is_clang + [
            "-fsyntax-only",
            "-x",
            entry.spoken_language,
        ]

        def learn(unknown: list[Group]) -> None:
            # This option would hide the answer for every other.
            asked = [word for word in words_of(unknown) if word != "-w"]
            directory = entry.directory if os.path.isdir(entry.directory) else None
            works = not query([*start, *asked, *ending, os.devnull], directory).returncode
            if works or len(unknown) == 1:
                has.update(dict.fromkeys(unknown, works))
            else:
                learn(unknown[: len(unknown) // 2])
                learn(unknown[len(unknown) // 2 :])

        def is_common(group: Group) -> bool:
            is_forwarded = group.words[0] != group.option
            return group.is_input or bool(_EVERYWHERE.match(group.option) and (is_clang or not is_forwarded))

        choices = [[each, *_older_spellings(each)] for each in options]
        asked_about = dict.fromkeys(each for choice in choices for each in choice)
        if unknown := [each for each in asked_about if each not in has and not is_common(each)]:
            learn(unknown)
        usable = ([each for each in choice if has.get(each, True)] for choice in choices)
        return [choice[0] for choice in usable if choice]


def _older_spellings(group: Group) -> list[Group]:
    if not (group.option.startswith("-std=") and _STANDARD.search(group.option)):
        return []
    return list(groups([_STANDARD.sub(lambda found: _DRAFT_NAMES[found[0]], group.option)]))
