"""Who owns a file, by the rules that GitHub and GitLab each have for CODEOWNERS."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

import webencodings

from warnbudget.support import files
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.words import clip
from warnbudget.vcs.remote import GITHUB, GITLAB

# GitHub loads no larger file.
_MOST_BYTES = 3 << 20
# Where each service looks, in its order. The other service's folder comes last, for a mirrored repository.
_FOLDERS = {GITHUB: (".github", ".", "docs", ".gitlab"), GITLAB: (".", "docs", ".gitlab", ".github")}
_SECTION = lazy_regex(r"\^?\[([^\]]+)\](?:\[[^\]]*\])?(?=\s|$)(.*)")
_ENTRY = lazy_regex(r"((?:\\.|\S)+)(.*)")
_OWNER = lazy_regex(r"@@?[\w./-]+|[^@\s]+@[^@\s]+")
_ANY_DEPTH = "**"


class _Glob:
    """A pattern for a whole path, as a list of names. `**` stands for any number of directories."""

    def __init__(self, names: Sequence[str]) -> None:
        # fnmatch writes `\*` as `[*]`, and `[^a]` as `[!a]`.
        self._names = [re.sub(r"\\(.)", _literally, name.replace("[^", "[!")) for name in names]
        self.plain_names = frozenset(name for name in self._names if not re.search(r"[*?\[]", name))

    def matches(self, parts: Sequence[str]) -> bool:
        reached = {0}
        for name in self._names:
            if name == _ANY_DEPTH:
                reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], name)}
        return len(parts) in reached


@dataclass
class _OwnersSection:
    rules: list[tuple[_Glob, tuple[str, ...]]] = field(default_factory=list)
    exclusions: list[_Glob] = field(default_factory=list)

    def owners(self, parts: Sequence[str]) -> tuple[str, ...]:
        if any(glob.matches(parts) for glob in self.exclusions):
            return ()
        # Comparing sets first keeps thousands of rules quick on thousands of files.
        names = frozenset(parts)
        likely = (rule for rule in reversed(self.rules) if rule[0].plain_names <= names)
        return next((owners for glob, owners in likely if glob.matches(parts)), ())


class Owners:
    """The last matching rule of each section counts. A file for GitHub is one section."""

    def __init__(self, text: str, service: str, name: str = "CODEOWNERS") -> None:
        self.remarks: list[str] = []
        self._sections = {"": _OwnersSection()}
        self._section = self._sections[""]
        self._default: tuple[str, ...] = ()
        add = self._add_gitlab_line if service == GITLAB else self._add_github_line
        for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
            if line and not line.startswith("#") and (fault := add(line)):
                self.remarks.append(f"{name}:{number} is skipped, as on {service}: {fault}")

    @property
    def names(self) -> set[str]:
        return {
            owner for section in self._sections.values() for _, owners in section.rules for owner in owners
        }

    def of(self, path: str) -> tuple[str, ...]:
        """`path` is from the top of the repository."""
        parts = path.split("/")
        return tuple(
            dict.fromkeys(owner for section in self._sections.values() for owner in section.owners(parts))
        )

    def _add_github_line(self, line: str) -> str | None:
        pattern, rest = _split(line)
        owners = tuple(rest.partition("#")[0].split())
        if re.search(r"^!|^\\#|(?<!\\)[\[\]]", pattern):
            return f"'{clip(pattern, 60)}' uses !, \\# or [ ], which a pattern may not"
        if stranger := next((word for word in owners if not _OWNER.fullmatch(word)), None):
            return f"'{clip(stranger, 60)}' is not @user, @org/team or an email address"
        names = re.sub(r"\*\*$", "*", pattern.strip("/")).split("/")
        if "/" not in pattern.rstrip("/"):
            names.insert(0, _ANY_DEPTH)
        if not pattern.endswith("/*"):  # A name stands for all that a directory of that name holds.
            names += [_ANY_DEPTH, "*"] if pattern.endswith("/") else [_ANY_DEPTH]
        self._section.rules.append((_Glob([name for name in names if name]), owners))
        return None

    def _add_gitlab_line(self, line: str) -> str | None:
        if heading := _SECTION.match(line):
            self._section = self._sections.setdefault(heading[1].lower(), _OwnersSection())
            self._default = _mentioned(heading[2])
            return None
        if line.startswith(("[", "^[")):
            return f"'{clip(line, 60)}' is not a section heading such as [Name]"
        pattern, rest = _split(line)
        path = pattern.removeprefix("!")
        whole = path[1:] if path.startswith("/") else f"**/{path}"
        if path.endswith("/"):
            whole += "**/*"
        # At the end of a pattern, Ruby's fnmatch takes `**` for `*`.
        glob = _Glob(re.sub(r"\*\*$", "*", whole).split("/"))
        if pattern.startswith("!"):
            self._section.exclusions.append(glob)
        else:
            self._section.rules.append((glob, _mentioned(rest) or self._default))
        return None


def read_owners(top: Path, service: str | None) -> Owners | None:
    """The repository's CODEOWNERS, if it has one. `service` is that of its remote."""
    places = (Path(folder, "CODEOWNERS") for folder in _FOLDERS[service or GITHUB])
    place = next((candidate for candidate in places if (top / candidate).is_file()), None)
    if place is None:
        return None
    text: str = webencodings.decode(files.read_bytes(top / place, _MOST_BYTES, "the owners file"), "utf-8")[0]
    has_sections = any(_SECTION.match(line.strip()) for line in text.splitlines())
    by_folder = {".github": GITHUB, ".gitlab": GITLAB}.get(place.parent.name)
    return Owners(text, by_folder or (GITLAB if has_sections else service or GITHUB), place.as_posix())


def _split(line: str) -> tuple[str, str]:
    """The pattern, which may hold an escaped space, and the rest."""
    found = _ENTRY.match(line)
    return (found[1], found[2]) if found else (line, "")


def _mentioned(text: str) -> tuple[str, ...]:
    """GitLab passes over any other word, and has no comments at the end of a line."""
    return tuple(filter(_OWNER.fullmatch, re.split(r"[\s,]+", text)))


def _literally(escape: re.Match[str]) -> str:
    return f"[{escape[1]}]" if escape[1] in "*?[" else escape[1]
