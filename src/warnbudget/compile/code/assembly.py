"""Splitting gcc's assembly into its functions and variables."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from warnbudget.compile.code.generated import FunctionLines
from warnbudget.compile.code.symbol import FILE_SCOPE, Symbol, abbreviated
from warnbudget.support.lazy_regex import lazy_regex

_INLINE_ASSEMBLY_OR_LINE = lazy_regex(r"^#APP\n(?s:.*?)(?:^#NO_APP|\Z)|^.+", re.M)
_LABEL = lazy_regex(r"([^\s:#]+):$")
_ABOUT_A_SYMBOL = lazy_regex(r"\t\.(globl|global|weak|hidden|protected|local|type|size|comm|set)\s+([^\s,]+)")
_SECTION = lazy_regex(r"\t\.(?:section\s+([^\s,]+)|(text|data|bss)$)")
_ALIGNMENT = lazy_regex(r"\t\.(?:p2|b)?align\b")
_ORDINARY_SECTION = lazy_regex(r"\.?(?:text|data|bss|rodata|tdata|tbss|gcc_except_table)\b")
# Constants that gcc makes up and numbers: string literals, tables for a switch, and `__func__`.
_UNNAMED_CONSTANT = lazy_regex(r"(?:\.LC|(?:CSWTCH|__func__|__FUNCTION__|__PRETTY_FUNCTION__)\.)\d+")
# Strings are matched only to pass over them.
_REFERENCE = lazy_regex(rf'"(?:[^"\\]|\\.)*"|({_UNNAMED_CONSTANT.pattern})|(\.L[A-Z]*\d+)')
# Without optimisation, gcc keeps one for a debugger to stop at, as at the last `break;` of a switch.
_NOP = "\tnop"
_LABELS_IN_A_ROW = lazy_regex(r"(?:\n\.L\d+:){2,}")
_JUMP_TO_THE_NEXT_LINE = lazy_regex(r"\n\t(?:jmp|b)\t(\.L\d+)(?=\n\1:)")
_JUMP_LABEL = lazy_regex(r"\.L\d+\b")
_SIZES = {"byte": 1, "value": 2, "hword": 2, "long": 4, "word": 4, "quad": 8, "xword": 8}
_ZEROS = lazy_regex(rf"(?:\n\t\.(?:zero\t\d+|(?:{'|'.join(_SIZES)})\t0)$)+", re.M)


def symbols_of(assembly: str, places: Mapping[str, FunctionLines]) -> dict[str, Symbol]:
    lines_of = _Splitter(assembly).lines_of
    constants = {name: lines_of.pop(name) for name in list(lines_of) if _UNNAMED_CONSTANT.fullmatch(name)}
    texts = {name: _ZEROS.sub(_one_run_of_zeros, "\n".join(lines)) for name, lines in lines_of.items()}
    users = Counter(
        label for text in texts.values() for label in {ref[1] for ref in _REFERENCE.findall(text)}
    )

    def spelled_out(text: str) -> str:
        numbers: dict[str, int] = {}

        def replacement(reference: re.Match[str]) -> str:
            constant, label = reference.groups()
            if constant in constants:
                content = " ".join(line.strip() for line in constants[constant]).replace(constant, "")
                return f"({abbreviated(spelled_out(content))})"
            # A label that two symbols share keeps its number, as that is what ties them together.
            return (
                f".L_{numbers.setdefault(label, len(numbers))}"
                if users[label] == 1 and label
                else reference[0]
            )

        return _REFERENCE.sub(replacement, text)

    symbols = {}
    for name, text in texts.items():
        is_local = name != FILE_SCOPE and not re.search(r"^\t\.(?:globl|global|weak)\s", text, re.M)
        # `.comm` without `.local` is C's tentative definition, which other units see.
        is_local &= "\t.comm" not in text or "\t.local" in text
        symbols[name] = Symbol(
            spelled_out(_without_idle_jumps(text, users)),
            places.get(name),
            is_local or ",comdat" in text,
            is_local,
        )
    return symbols


class _Splitter:
    """Gives every line to one symbol, its owner, after the directive that chose its section."""

    def __init__(self, assembly: str) -> None:
        self.lines_of: defaultdict[str, list[str]] = defaultdict(list, {FILE_SCOPE: []})
        self._owner, self._section, self._is_ordinary_section = FILE_SCOPE, "\t.text", True
        self._last_section_of: dict[str, str] = {}
        self._alignments: list[str] = []
        self._mentions = Counter(re.findall(r"\.L[A-Z]*\d+", assembly))
        for part in _INLINE_ASSEMBLY_OR_LINE.findall(assembly):
            self._take(part)

    def _take(self, line: str) -> None:
        if line.startswith("#APP"):
            self.lines_of[self._owner].append(line)
        elif section := _SECTION.match(line):
            self._section = line
            self._is_ordinary_section = bool(_ORDINARY_SECTION.match(section[1] or section[2]))
        elif _ALIGNMENT.match(line):
            self._alignments.append(line)  # It belongs to what follows.
        elif directive := _ABOUT_A_SYMBOL.match(line):
            self.lines_of[_whole_symbol(directive[2])].append(line)
            # A function ends with its size. A variable's size comes before it.
            if directive[1] == "size" and ".-" in line:
                self._owner = FILE_SCOPE
        elif label := _LABEL.match(line):
            self._take_label(label[1])
        elif line != _NOP and not line.startswith("\t.ident"):
            if not self._is_ordinary_section and self._last_section_of.get(self._owner) != self._section:
                self._owner = FILE_SCOPE  # Such as an entry of .init_array, which has no label.
            self._add(line)

    def _take_label(self, name: str) -> None:
        if _UNNAMED_CONSTANT.fullmatch(name) or not name.startswith(".L"):
            self._owner = _whole_symbol(name)
            if not self._is_ordinary_section:
                # A program can walk through a section, so the order of the symbols in it counts.
                self.lines_of[FILE_SCOPE].append(f"in a section: {self._owner}")
        elif self._mentions[name] == 1:
            return  # Nothing refers to it.
        self._add(f"{name}:")

    def _add(self, line: str) -> None:
        lines = self.lines_of[self._owner]
        is_constant = _UNNAMED_CONSTANT.fullmatch(self._owner)
        if self._last_section_of.get(self._owner) != self._section and not is_constant:
            lines.append(self._section)
        self._last_section_of[self._owner] = self._section
        lines += [*self._alignments, line]
        self._alignments = []


def _without_idle_jumps(text: str, users: Mapping[str, int]) -> str:
    """Such as those of `default: break;`. `users` has the number of symbols that name each label."""
    # Inline assembly and strings are left as they are.
    if (
        "#APP" in text
        or re.search(r"\t\.(?:string|ascii)", text)
        or any(users[label] > 1 for label in _JUMP_LABEL.findall(text))
    ):
        return text
    while True:
        rows = (_JUMP_LABEL.findall(row) for row in _LABELS_IN_A_ROW.findall(text))
        first_of = {label: row[0] for row in rows for label in row}
        merged = _LABELS_IN_A_ROW.sub(lambda row: row[0].partition(":")[0] + ":", text)
        merged = _JUMP_LABEL.sub(lambda label: first_of.get(label[0], label[0]), merged)  # noqa: B023
        lines = _JUMP_TO_THE_NEXT_LINE.sub("", merged).split("\n")
        mentions = Counter(_JUMP_LABEL.findall("\n".join(lines)))
        shorter = "\n".join(line for line in lines if not (line.endswith(":") and mentions[line[:-1]] == 1))
        if shorter == text:
            return text
        text = shorter


def _one_run_of_zeros(run: re.Match[str]) -> str:
    """gcc writes `.long 0` for a field that is set to zero, and `.zero 4` for one that is left out."""
    size = sum(_SIZES.get(kind, int(number)) for kind, number in re.findall(r"\.(\w+)\t(\d+)", run[0]))
    return f"\n\t.zero\t{size}"


def _whole_symbol(name: str) -> str:
    """gcc moves the rarely used part of `f` into `f.cold`."""
    return re.sub(r"\.cold(?:\.\d+)?$", "", name)
