"""The directory that the build is in, by its tools' own account."""

from collections.abc import Sequence

from warnbudget.support.paths import Roots, fold, is_absolute

_MOST_REMEMBERED = 5_000
# (tool, directory)
Entered = tuple[str, str]


class Directories:
    def __init__(self, roots: Roots, build_dir: str | None, entered: Sequence[Entered] = ()) -> None:
        self.roots = roots
        self._build_dir = build_dir
        self._entered = list(entered)
        self._folders: dict[str, str] = {}

    @property
    def current(self) -> str | None:
        return self._entered[-1][1] if self._entered else self._build_dir

    @property
    def entered(self) -> tuple[Entered, ...]:
        return tuple(self._entered)

    @property
    def make_is_running(self) -> bool:
        return any(tool == "make" for tool, _ in self._entered)

    def follow(self, tool: str, enters: bool, spelled: str) -> None:
        if enters:
            self._enter(tool, spelled)
        else:
            self._leave(spelled)
        self._folders.clear()

    def _enter(self, tool: str, spelled: str) -> None:
        if self._entered and self._entered[-1][0] == "ninja" == tool:
            self._entered.pop()  # ninja never says that it leaves.
        directory = fold(spelled)
        if not is_absolute(directory) and self._entered:
            directory = fold(f"{self._entered[-1][1]}/{directory}")
        elif not is_absolute(directory) and self._build_dir:
            directory = self._build_dir  # The same place, and the user knows where it is.
        self._entered.append((tool, directory))

    def _leave(self, spelled: str) -> None:
        while self._entered and self._entered[-1][0] == "ninja":
            self._entered.pop()
        # Under make -j, directories are not left in the order that they were entered.
        directory = fold(spelled)
        for index in range(len(self._entered) - 1, max(-1, len(self._entered) - 1000), -1):
            if self._entered[index][1] == directory or not is_absolute(directory):
                del self._entered[index]
                break

    def resolve(self, spelled: str) -> str:
        """A build has many files in few folders, so it is the folder that is remembered."""
        folder, slash, name = spelled.rpartition("/")
        if not slash or "\\" in name or name in ("", ".", ".."):
            return self.roots.resolve(spelled, self.current)
        if (resolved := self._folders.get(folder)) is None:
            if len(self._folders) > _MOST_REMEMBERED:
                self._folders.clear()
            resolved = self._folders[folder] = self.roots.resolve(f"{folder}/*", self.current)[:-1]
        return resolved + name

    def unusual_spelling(self, spelled: str) -> str | None:
        """The spelling, unless it ends in the resolved path. `src/x/../a.h` does not end in `src/a.h`."""
        path = self.resolve(spelled)
        spelled = spelled.replace("\\", "/")
        return None if f"/{spelled}".endswith(f"/{path}") else self.roots.relative(spelled)
