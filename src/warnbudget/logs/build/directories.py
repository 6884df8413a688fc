"""Following lines such as `make: Entering directory`, so that relative paths can be resolved."""
# ruff: noqa: RUF001

from collections.abc import Sequence
from typing import NamedTuple

from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import Roots, is_absolute, is_source, names_a_file, normalize

_MOST_REMEMBERED = 5_000
_MOST_OPEN = 1000
_ENGLISH = lazy_regex(
    r"(make|ninja|Waf|scons)(?:\.exe)?(?:\[\d+\])?: (Entering|Leaving) directory [`'\"‘]?(.*?)['\"’]?$"
)
_TRANSLATED = lazy_regex(
    r"""make(?:\.exe)?(?:\[\d+\])? ?: ([^/]*?)['"„“”«「] ?((?:[A-Z]:)?/.*?) ?['"“”»」]([^/]*)$"""
)
_ENTERS = lazy_regex(
    "влизане в|Vstupuje se|Går til|betreten|se entra en|Siirrytään|on entre dans|dul isteach|Ulazi se"
    "|Memasuki|ingresso nella|に入ります|들어감|binnengegaan|Wejście do|a entrar na|Entrando no"
    "|вход в|Улазим у|входимо до|Vào thư|进入目录|進入目錄"
)
_LEAVES = lazy_regex(
    "излизане от|Opouští se|Forlader|verlassen|se sale del|Poistutaan|on quitte|dul amach|Izlazi se"
    "|Meninggalkan|uscita dalla|から出ます|나감|verlaten|Opuszczenie|a sair da|Saindo do|выход из|Напуштам"
    "|Lämnar|Залишаю|Rời khỏi|离开目录|離開目錄"
)
_NEVER_LEAVES = ("ninja", "scons")
# (tool, directory)
Entered = tuple[str, str]


class DirectoryChange(NamedTuple):
    at: int
    tool: str
    enters: bool
    directory: str


class ResolvedPath(NamedTuple):
    path: str | None
    # The compiler's spelling, if it does not simply end in `path`. An example is `src/x/../a.h`.
    unusual_spelling: str | None
    is_in_a_file: bool
    # For a source file, its path with no link resolved, which is how units name it.
    source: str | None
    # The link that the compiler reached it through, relative to the root.
    link: str | None = None


def read(line: str) -> DirectoryChange | None:
    if " directory " in line and (found := _ENGLISH.search(line)):
        return DirectoryChange(found.start(), found[1], found[2] == "Entering", found[3])
    if "make" in line and (found := _TRANSLATED.search(line)):
        words = found[1] + found[3]
        if (enters := _ENTERS.search(words)) or _LEAVES.search(words):
            return DirectoryChange(found.start(), "make", bool(enters), found[2])
    return None


class Directories:
    """The directories that the build has entered and not yet left. Relative paths start in the last."""

    def __init__(self, roots: Roots, build_dir: str | None, entered: Sequence[Entered] = ()) -> None:
        self.roots = roots
        self._build_dir = build_dir
        self.reset(entered)

    def reset(self, entered: Sequence[Entered]) -> None:
        self.entered = list(entered)
        self.current = entered[-1][1] if entered else self._build_dir
        self._folders: dict[str, str] = {}
        self._places: dict[str | None, ResolvedPath] = {}
        # The folders that have no links and no unusual spelling, each with its path relative to the root.
        self._plain_folders: dict[str, str] = {}

    @property
    def running(self) -> str | None:
        """A tool that has yet to leave a directory that it entered."""
        return next((tool for tool, _ in self.entered if tool not in _NEVER_LEAVES), None)

    def change(self, change: DirectoryChange) -> None:
        if change.enters:
            self._enter(change.tool, normalize(change.directory))
        else:
            self._leave(normalize(change.directory))
        self.reset(self.entered[-_MOST_OPEN:])

    def resolve(self, spelled: str) -> str:
        """The path relative to the root. A build has many files in few folders, so folders are cached."""
        folder, slash, name = spelled.rpartition("/")
        if not slash or "\\" in name or name in ("", ".", ".."):
            return self.roots.resolve(spelled, self.current)
        if (resolved := self._folders.get(folder)) is None:
            if len(self._folders) > _MOST_REMEMBERED:
                self._folders.clear()
            resolved = self._folders[folder] = self.roots.resolve(f"{folder}/*", self.current)[:-1]
        return resolved + name

    def resolve_from(self, spelled: str, base: str | None) -> str:
        """SARIF names the folder `base` that a path starts in. It is used if it leads into this project."""
        if base and not is_absolute(path := self.roots.resolve_file(spelled, normalize(base))):
            return path
        return self.roots.resolve_file(spelled, self.current)

    def place(self, spelled: str | None) -> ResolvedPath:
        if (place := self._places.get(spelled)) is None:
            if len(self._places) > _MOST_REMEMBERED:
                self._places.clear()
                self._plain_folders.clear()
            place = self._places[spelled] = (
                self._place(spelled) if spelled else ResolvedPath(None, None, False, None)
            )
        return place

    def _place(self, spelled: str) -> ResolvedPath:
        folder, _, name = spelled.rpartition("/")
        is_plain_name = bool(folder) and "\\" not in spelled and name not in ("", ".", "..")
        if is_plain_name and folder in self._plain_folders:
            path = self._plain_folders[folder] + name
            return ResolvedPath(path, None, names_a_file(path), path if is_source(name) else None)
        opened = self.resolve(spelled)
        spelled = spelled.replace("\\", "/")
        path = self.roots.link_target(spelled, self.current) or opened
        unusual = None if f"/{spelled}".endswith(f"/{path}") else self.roots.relative(spelled)
        if is_plain_name and not unusual and not self.roots.has_links_beside(spelled, self.current):
            self._plain_folders[folder] = path.removesuffix(name)
        source = opened if is_source(opened) else None
        link = None if opened == path else opened
        return ResolvedPath(path, unusual, names_a_file(path), source, link)

    def _enter(self, tool: str, directory: str) -> None:
        if self.entered and self.entered[-1][0] == tool and tool in _NEVER_LEAVES:
            self.entered.pop()
        if not is_absolute(directory) and self.entered:
            directory = normalize(f"{self.entered[-1][1]}/{directory}")
        elif not is_absolute(directory) and self._build_dir:
            directory = self._build_dir  # --build-dir is the same folder, relative to the root.
        self.entered.append((tool, directory))

    def _leave(self, directory: str) -> None:
        while self.entered and self.entered[-1][0] in _NEVER_LEAVES:
            self.entered.pop()
        # Under make -j, directories are not left in the order that they were entered.
        for index in reversed(range(len(self.entered))):
            if self.entered[index][1] == directory or not is_absolute(directory):
                del self.entered[index]
                break
