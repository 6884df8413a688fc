"""One unit under one recipe: the command that will run, and the key that its result is kept under."""

import os
import re
from dataclasses import dataclass
from functools import cache, cached_property

from warnbudget.compile.cache.file_view import Tree
from warnbudget.compile.cache.store import key_of
from warnbudget.compile.command.arguments import Group, words_of
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.driver import Toolchain
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import demoting
from warnbudget.model.options import offload_archs
from warnbudget.model.shipped import catalogue

_NAMES_A_FILE = re.compile(r"(?:-[fm-][\w-]+=|-specs=|-ivfsoverlay$|--config$)(.*)", re.S)


@dataclass(frozen=True)
class Job:
    entry: Entry
    overrides: CompileOverrides
    executable: str
    compiler: Compiler
    # With the source file, and with nothing that says what to make of it.
    options: tuple[Group, ...]
    toolchain: Toolchain
    tree: Tree

    @property
    def is_clang(self) -> bool:
        return self.compiler.family == "clang"

    @property
    def is_syntax_only(self) -> bool:
        """gcc finds many warnings, even unused functions, only while it generates code."""
        return self.is_clang and not (
            self.overrides.codegen or self.entry.file in self.overrides.codegen_sources
        )

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.options)

    def key(self, kind: str) -> bytes:
        """All that decides the result, apart from the files in its footprint."""
        checkout, entry = self.tree.checkout, self.entry
        # A mapping file's absolute patterns stop matching when the checkout moves.
        patterns = [self.tree.read(path) or b"" for path in self._mapping_files]
        facts = [kind, self.toolchain.fingerprint, entry.directory, checkout.roots.resolve(entry.file)]
        facts += [
            *self._deciding,
            f"{self.is_syntax_only} {self.overrides.keep_fatal}",
            *map(os.fsdecode, patterns),
        ]
        return key_of(checkout.portable_command("\0".join(facts)))

    @property
    def option_files(self) -> list[str]:
        """Files that options name, and that no compiler lists as read: mappings, ignore lists, plugins."""
        named = [
            found[1] or each.value for each in self.options if (found := _NAMES_A_FILE.match(each.option))
        ]
        paths = [*map(self.absolute, named), *self.toolchain.option_files]
        return list(filter(self.tree.exists.__getitem__, paths))

    @property
    def own_include_folders(self) -> list[str]:
        return [self.absolute(folder) for each in self.options if (folder := each.include_folder)]

    @property
    def forced_includes(self) -> list[str]:
        return [each.value for each in self.options if each.option in ("-include", "-imacros")]

    @property
    def defines(self) -> list[str]:
        return [each.option[2:] or each.value for each in self.options if each.option.startswith("-D")]

    @property
    def passes(self) -> list[list[Group]]:
        """The options for each pass alone. With several at once, a compiler writes only one's output."""
        if not self.toolchain.is_for_gpu:
            return [list(self.options)]
        archs = offload_archs(each.option for each in self.options)
        others = [each for each in self.options if not offload_archs([each.option])]
        devices = [[*others, _option(f"--offload-arch={arch}")] for arch in archs]
        on_device = [[*each, _option("--cuda-device-only")] for each in devices or [others]]
        return [*on_device, [*self.options, _option("--cuda-host-only")]]

    def absolute(self, spelled: str) -> str:
        return spelled if spelled.startswith("/") else f"{self.entry.directory}/{spelled}"

    @property
    def _deciding(self) -> list[str]:
        """Where no warning is fatal, -Wno-error=x changes nothing, unless the compiler lacks that flag."""
        idle = () if self.overrides.keep_fatal else _demotions(self.compiler)
        return words_of(each for each in self.options if len(each.words) > 1 or each.option not in idle)

    @property
    def _mapping_files(self) -> list[str]:
        return [self.absolute(word.partition("=")[2]) for word in self.words if "-mappings=" in word]


@cache
def _demotions(compiler: Compiler) -> frozenset[str]:
    """Those that the compiler takes without a word. gcc complains of one for the other language."""
    known = catalogue().flags_of(compiler) or frozenset()
    return frozenset(
        map(demoting, known if compiler.family == "clang" else known & catalogue().portable_flags)
    )


def _option(word: str) -> Group:
    return Group((word,), word)
