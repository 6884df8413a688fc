"""What a budget may hold, in format versions 1 and 2."""

import re
from dataclasses import replace
from functools import partial

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import (
    DEFAULT_CONFIG,
    DEMOTE,
    GENERATED_FORMATS,
    KEEP,
    SILENCE,
    WARN,
    Allowance,
    Avalanche,
    Budget,
    GeneratedEntry,
    Suppression,
)
from warnbudget.budget.reading.nodes import LIST, MAPPING, SCALAR, Node
from warnbudget.budget.reading.values import ValueReader
from warnbudget.budget.user_values import config_name, generated_path
from warnbudget.model import flags
from warnbudget.model.compiler import VALID_NAME, Compiler, parse_compiler
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import TARGET
from warnbudget.support.paths import normalize
from warnbudget.support.words import listing

NEWEST_VERSION = 2
SHARED_KEYS = ("version", "generate", "ignore", "avalanche", "suppress")
CONFIG_KEYS = (
    *("build", "executable", "env", "compiler", "compiler_version", "bumped_from", "gpu_targets"),
    *("codegen_for", "units", "units_exact", "flags", "compiler_flags"),
)
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ABSENT = Node(SCALAR, 0, 0)
_NEEDS_VERSION_2 = "needs `version: 2`, where `compiler`, `units` and `flags` stand in a config of `configs`"


class BudgetReader(ValueReader):
    def __init__(self) -> None:
        super().__init__()
        self._version = 0

    def read(self, root: Node) -> BudgetConfigs:
        self._version = self._readable_version(root)
        if not self._version:
            return BudgetConfigs({})
        if self._version == 1:
            misplaced = {"configs": _NEEDS_VERSION_2}
            top = self.fields(root, "a budget", [*SHARED_KEYS, *CONFIG_KEYS], misplaced)
            configs = [self._config(DEFAULT_CONFIG, top)]
        else:
            misplaced = dict.fromkeys(CONFIG_KEYS, "belongs in a config under `configs` in version 2")
            top = self.fields(root, "a budget", [*SHARED_KEYS, "configs"], misplaced)
            configs = self._configs(top.get("configs", replace(_ABSENT, start=root.start)))
        suppressions = self.entries(top.get("suppress", _ABSENT), "suppress", self._suppressible_flag)
        shared = Budget(
            generate=self._generated_entries(top.get("generate", _ABSENT)),
            ignore=tuple(map(self.pattern, self.items(top.get("ignore"), "ignore"))),
            avalanche=self._avalanche(top.get("avalanche", _ABSENT)),
            suppress={flag: self._suppression(flag, node) for flag, node in suppressions.items()},
        )
        by_name = {budget.config: budget.with_shared_keys_of(shared) for budget in configs}
        return BudgetConfigs(by_name, self._version)

    def _readable_version(self, root: Node) -> int:
        """The format's version, or 0 if the rest of the file cannot be read, as with a newer format."""
        if root.kind != MAPPING:
            self.reject(root, "the budget", "a mapping that starts `version: 1` or `version: 2`")
            return 0
        top = {key.text: value for key, value in root.pairs}
        assumed = 2 if "configs" in top else 1
        if "version" not in top:
            self.complain(root, f"version is missing; add `version: {assumed}`")
            return assumed
        version = self.count(top["version"], "version", least=1)
        if version > NEWEST_VERSION:
            readable = f"this warnbudget reads up to {NEWEST_VERSION}"
            self.complain(top["version"], f"version is {version}, and {readable}. Upgrade warnbudget")
            return 0
        return version if version > 0 else assumed

    def _configs(self, node: Node) -> list[Budget]:
        named = self.entries(node, "configs", partial(self.parsed, config_name))
        if node.is_null or (node.kind == MAPPING and not node.items):
            self.complain(node, "there is no config; version 2 needs at least one under `configs`")
        shared = dict.fromkeys(SHARED_KEYS, "is shared by all configs; move it to the top level")
        return [
            self._config(name, self.fields(config, f"the config {name}", CONFIG_KEYS, shared))
            for name, config in named.items()
        ]

    def _config(self, name: str, fields: dict[str, Node]) -> Budget:
        version = self.line(fields.get("compiler_version"), "compiler_version", 'a version such as "23.1.3"')
        compiler = self._compiler(fields.get("compiler"), "compiler")
        if "compiler_flags" in fields:
            compiler = self._with_recorded_flags(compiler, fields["compiler_flags"])
        elif compiler and version:
            # A version is recorded only for a compiler that was run, and so was asked for its flags. With no
            # `compiler_flags`, they were the catalogue's.
            compiler = catalogue().as_catalogued(compiler)
        build = self.line(fields.get("build"), "build", "a folder such as build/debug")
        allowances = self.entries(
            fields.get("flags", _ABSENT), "flags", partial(self._printed_flag, compiler)
        )
        return Budget(
            config=name,
            compiler=compiler,
            bumped_from=self._compiler(fields.get("bumped_from"), "bumped_from"),
            units=None if fields.get("units", _ABSENT).is_null else self.count(fields["units"], "units"),
            units_exact=self.boolean(fields.get("units_exact"), "units_exact"),
            flags={flag: self._allowance(flag, node) for flag, node in allowances.items()},
            build=build and normalize(build),
            executable=self.line(fields.get("executable"), "executable", "a program such as clang++-23"),
            env=self._environment(fields.get("env", _ABSENT)),
            compiler_version=version,
            gpu_targets=tuple(map(self._target, self.items(fields.get("gpu_targets"), "gpu_targets"))),
            codegen_for=tuple(map(self.pattern, self.items(fields.get("codegen_for"), "codegen_for"))),
        )

    def _environment(self, node: Node) -> dict[str, str]:
        variables = self.entries(node, "env", self._variable_name)
        for name, value in variables.items():
            if value.kind != SCALAR or value.is_null or not value.text.isprintable():
                self.reject(value, name, 'one line of text; write "" for an empty value')
        return {name: value.text for name, value in variables.items()}

    def _variable_name(self, node: Node) -> str:
        if not _VARIABLE_NAME.fullmatch(node.text):
            self.reject(node, "a key of env", "a variable's name such as HIP_CLANG_PATH")
        return node.text

    def _generated_entries(self, node: Node) -> tuple[GeneratedEntry, ...]:
        example = "{path: cmake/suppressions.cmake, format: cmake}"
        if node.kind != LIST:
            if not node.is_null:
                self.reject(node, "generate", f"a list such as [{example}]")
            return ()
        by_path: dict[str, GeneratedEntry] = {}
        for item in node.items:
            if item.kind != MAPPING:
                self.reject(item, "an item of generate", f"a mapping such as {example}")
            elif entry := self._generated_entry(item):
                if entry.path in by_path:
                    self.complain(item, f"{entry.path} is repeated in generate; keep one")
                by_path[entry.path] = entry
        return tuple(by_path.values())

    def _generated_entry(self, node: Node) -> GeneratedEntry | None:
        fields = self.fields(node, "an item of generate", ["path", "format", "demote_budgeted"])
        syntax = self.choice(fields.get("format"), "format", GENERATED_FORMATS)
        demotes = self.boolean(fields.get("demote_budgeted"), "demote_budgeted")
        if "format" not in fields or fields.get("path", _ABSENT).is_null:
            self.complain(node, "an item of generate needs both a path and a format")
            return None
        text = self.line(fields["path"], "path", "a file such as cmake/suppressions.cmake")
        path = text and self.parsed(generated_path, fields["path"])
        return GeneratedEntry(path, syntax, demotes) if path else None

    def _compiler(self, node: Node | None, what: str) -> Compiler | None:
        if node is None or node.is_null:
            return None
        if not VALID_NAME.fullmatch(node.text):
            self.reject(node, what, "a name such as clang-22 or gcc-12")
        return parse_compiler(node.text) or Compiler(node.text)

    def _with_recorded_flags(self, compiler: Compiler | None, node: Node) -> Compiler | None:
        """`node` is the value of `compiler_flags`."""
        fields = self.fields(node, "compiler_flags", ["of", "base", "added", "removed"])
        added, removed = (
            tuple(sorted(filter(None, map(self._flag, self.items(fields.get(key), key)))))
            for key in ("added", "removed")
        )
        owner, base = self._compiler(fields.get("of"), "of"), self._compiler(fields.get("base"), "base")
        if compiler is None or owner != compiler or base is None:
            self.complain(node, "compiler_flags was not recorded for this `compiler`; delete it")
            return compiler
        return replace(compiler, base=base.name, added=added, removed=removed)

    def _flag(self, node: Node) -> str | None:
        return self.parsed(flags.parse_flag, node)

    def _printed_flag(self, compiler: Compiler | None, node: Node) -> str | None:
        flag = self._flag(node)
        if flag and catalogue().is_only_a_group(flag, compiler):
            children = listing(catalogue().children(flag), most=20)
            self.complain(node, f"{flag} is a group that clang never prints. Use its children: {children}")
        elif flag == "-Weverything":
            self.complain(node, f"{flag} is never printed. Use the flag in each warning's brackets")
        return flag

    def _suppressible_flag(self, node: Node) -> str | None:
        flag = self._printed_flag(None, node)  # A suppression may be for a compiler that no config has.
        if flag and not flags.can_be_suppressed(flag):
            self.complain(node, f"{flag} cannot be suppressed; only a warning's own flag can")
        return flag

    def _avalanche(self, node: Node) -> Avalanche:
        fields = self.fields(node, "avalanche", ["sites", "occurrences", "action"])
        action = self.choice(fields.pop("action", None), "action", ["fail", "propose"])
        return Avalanche(action=action, **{key: self.count(fields[key], key, least=1) for key in fields})

    def _allowance(self, flag: str, node: Node) -> Allowance:
        if node.kind != MAPPING:
            return Allowance(self.count(node, flag))
        allowed = ["max", "paths", "targets", "off_in", "reason", "expires"]
        if self._version == 1:
            allowed.remove("targets")
        fields = self.fields(node, flag, allowed, {"targets": _NEEDS_VERSION_2})
        if ("max" in fields) == ("paths" in fields):
            found = "both max and paths" if "max" in fields else "neither max nor paths"
            self.complain(node, f"{flag} has {found}; it must have one of them")
        return Allowance(
            self.count(fields["max"], "max") if "max" in fields else 0,
            self.counts(fields.get("paths"), f"the paths of {flag}", self._counted_pattern),
            self.text(fields.get("reason"), "reason"),
            self.date(fields.get("expires"), "expires"),
            self.counts(fields.get("targets"), f"the targets of {flag}", self._target),
            self.count(fields["off_in"], "off_in") if "off_in" in fields else 0,
        )

    def _target(self, node: Node) -> str:
        if not TARGET.fullmatch(node.text):
            self.reject(
                node, "a target", "a name such as host, gfx90a or sm_80, in lower case and with no features"
            )
        return node.text

    def _counted_pattern(self, node: Node) -> str:
        if node.text.startswith("!"):
            self.complain(
                node, f"'{node.text}' is negated, which has no meaning in paths; give '{node.text[1:]}' 0"
            )
        return self.pattern(node)

    def _suppression(self, flag: str, node: Node) -> Suppression:
        fields = self.fields(node, flag, ["reason", "expires", "mode", "paths", "spellings", "children"])
        children = None
        if "children" in fields:
            chosen = self.entries(fields["children"], "children", self._flag)
            children = {child: self.choice(how, child, [KEEP, WARN]) for child, how in chosen.items()}
        return Suppression(
            self.choice(fields.get("mode"), "mode", [SILENCE, DEMOTE]),
            self.text(fields.get("reason"), "reason"),
            self.date(fields.get("expires"), "expires"),
            tuple(map(self.pattern, self.items(fields.get("paths"), "paths"))),
            tuple(item.text for item in self.items(fields.get("spellings"), "spellings")),
            children,
        )
