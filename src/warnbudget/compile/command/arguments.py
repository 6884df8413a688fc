"""The words of a compile command, grouped into options with their values."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from warnbudget.model.option_table import Trait, look_up

# The preprocessor's own -MD takes the file's name, where the driver's takes nothing.
_NAMES_A_FILE_FOR_THE_PREPROCESSOR = ("-MD", "-MMD")


class Argument(NamedTuple):
    """An input file, or one option with its value.

    For `-Xclang -include -Xclang pch.h`, `words` has all four, `option` is `-include` and `value` is `pch.h`.
    For `-Isrc`, `option` is the whole word, `name` is `-I` and `value` is `src`.
    """

    words: tuple[str, ...]
    option: str
    # The option without a joined value, as the table has it.
    name: str
    value: str
    traits: int

    @property
    def is_input(self) -> bool:
        return not self.words[0].startswith("-")

    @property
    def forwarder(self) -> str | None:
        """`-Xclang` or the like, if the option is meant for a later stage."""
        return None if self.words[0] == self.option else self.words[0]

    def has(self, traits: Trait) -> bool:
        """Whether its row in the table has any of these."""
        return self.traits & int(traits) != 0

    def with_value(self, value: str) -> "Argument":
        last = self.words[-1].removesuffix(self.value) + value
        option = self.option if look_up(self.option).takes_next_word else self.name + value
        return self._replace(words=(*self.words[:-1], last), option=option, value=value)


def parse_arguments(words: Iterable[str]) -> Iterator[Argument]:
    remaining = iter(words)
    for word in remaining:
        if argument := _complete(word):
            yield argument
        elif word.startswith("-Wp,"):
            yield from _preprocessor_list(word)
        elif look_up(word).has(Trait.FORWARDS):
            yield _forwarded(word, remaining)
        else:
            value = next(remaining, "")
            yield _argument((word, value), word, value)


def words_of(arguments: Iterable[Argument]) -> list[str]:
    return [word for argument in arguments for word in argument.words]


@lru_cache(maxsize=1 << 14)
def _complete(word: str) -> Argument | None:
    """The argument, if this word is exactly one."""
    option = look_up(word)
    if option.takes_next_word or option.has(Trait.FORWARDS) or option.name == "-Wp,":
        return None
    return _argument((word,), word, None)


def _argument(words: tuple[str, ...], option: str, separate_value: str | None) -> Argument:
    known = look_up(option)
    value = known.joined_value if separate_value is None else separate_value
    return Argument(words, option, known.name, value, int(known.traits))


def _forwarded(forwarder: str, remaining: Iterator[str]) -> Argument:
    option = next(remaining, "")
    names_a_file = forwarder == "-Xpreprocessor" and option in _NAMES_A_FILE_FOR_THE_PREPROCESSOR
    if not (look_up(option).takes_next_word or names_a_file):
        return _argument((forwarder, option), option, None)
    value = [next(remaining, "")]
    if look_up(value[0]).has(Trait.FORWARDS):  # The value of a forwarded option is forwarded too.
        value.append(next(remaining, ""))
    return _argument((forwarder, option, *value), option, value[-1])


def _preprocessor_list(word: str) -> Iterator[Argument]:
    """`-Wp,-MD,a.d,-DX` means the same as `-Wp,-MD,a.d -Wp,-DX`."""
    parts = iter(word.split(",")[1:])
    for part in parts:
        if look_up(part).takes_next_word or part in _NAMES_A_FILE_FOR_THE_PREPROCESSOR:
            value = next(parts, "")
            yield _argument((f"-Wp,{part},{value}",), part, value)
        else:
            yield _argument((f"-Wp,{part}",), part, None)


def without_empty_brackets(words: list[str]) -> list[str]:
    """Generated files put these two around the options that we have just left out."""
    start, end = "--start-no-unused-arguments", "--end-no-unused-arguments"
    kept: list[str] = []
    for word in words:
        if word == end and kept[-1:] == [start]:
            kept.pop()
        else:
            kept.append(word)
    return kept
