"""A budget file: its bytes, its text and what they mean."""

import re
from dataclasses import dataclass
from pathlib import Path

import webencodings

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.reading.nodes import LINE_END, Node, TextError, compose
from warnbudget.budget.reading.schema import BudgetReader
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError

DEFAULT_PATH = "budgets/default.yaml"
MOST_BYTES = 4 << 20
_MOST_PROBLEMS = 100
_CONFLICT = re.compile(r"^(?:<{7}|>{7}|={7}(?=\r?$))", re.M)
_UNQUOTED_NVCC_FLAG = re.compile(r" (#\d{1,6}-D): *(?:\d+ *)?(?:[#{,}]|\r?$)", re.M)


@dataclass(frozen=True)
class Document:
    path: Path
    data: bytes
    text: str
    encoding: str
    root: Node
    configs: BudgetConfigs

    def encoded(self, text: str) -> bytes:
        """The text in this file's encoding, with its byte order mark and any invalid bytes as they were."""
        try:
            bom = self.data[: len(self.data) - len(self.text.encode(self.encoding, "surrogateescape"))]
            return bom + text.encode(self.encoding, "surrogateescape")
        except UnicodeError as error:
            raise WarnbudgetError(f"{self.path} cannot be written as {self.encoding}: {error}") from error


def read_bytes(path: Path) -> bytes:
    return files.read_bytes(path, MOST_BYTES, "a budget")


def load(path: Path) -> Document:
    return parse(read_bytes(path), path)


def parse(data: bytes, path: Path) -> Document:
    if len(data) > MOST_BYTES:
        raise WarnbudgetError(f"{path} would be larger than {MOST_BYTES >> 20} MiB, the limit for a budget.")
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="surrogateescape")
    except UnicodeError as error:
        raise WarnbudgetError(f"{path} is damaged: {error}") from error
    problems = [
        (found.start(), f"found the merge-conflict marker {found[0]}; run `warnbudget merge`")
        for found in _CONFLICT.finditer(text)
    ] + [
        (found.start(1), f'YAML takes {found[1]} for a comment; write it in quotes, as "{found[1]}"')
        for found in _UNQUOTED_NVCC_FLAG.finditer(text)
    ]
    if not problems:
        try:
            root = compose(text)
        except TextError as error:
            raise _error_listing(path, text, [(error.index, error.message)]) from error
        reader = BudgetReader()
        configs, problems = reader.read(root), reader.problems
    if problems:
        raise _error_listing(path, text, problems)
    return Document(path, data, text, encoding.name, root, configs)


def _error_listing(path: Path, text: str, problems: list[tuple[int, str]]) -> WarnbudgetError:
    """`problems` are (offset in the text, message)."""
    messages = []
    distinct = sorted(set(problems))
    for index, message in distinct[:_MOST_PROBLEMS]:
        lines = LINE_END.split(text[:index])
        messages.append(f"{path}:{len(lines)}:{len(lines[-1]) + 1}: {message}")
    if len(distinct) > _MOST_PROBLEMS:
        messages.append(f"{path}: and {len(distinct) - _MOST_PROBLEMS:,} more problems")
    return WarnbudgetError("\n".join(messages))
