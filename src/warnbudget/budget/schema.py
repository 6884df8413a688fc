"""What a budget may hold, in format versions 1 and 2."""

import re
from dataclasses import replace
from functools import partial

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import (
    DEFAULT_CONFIG,
    DEMOTE,
    KEEP,
    SILENCE,
    WARN,
    Allowance,
    Avalanche,
    Budget,
    Suppression,
)
from warnbudget.budget.nodes import MAPPING, SCALAR, Node
from warnbudget.budget.values import Values
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import VALID_NAME, Compiler, versioned
from warnbudget.model.site import TARGET
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip, listing

NEWEST_VERSION = 2
SHARED_KEYS = ("version", "ignore", "avalanche", "suppress")
CONFIG_KEYS = ("compiler", "bumped_from", "units", "units_exact", "flags", "compiler_flags")
# Safe in a shell command, a file name and a CI matrix, and never taken for an option.
CONFIG_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}")
_ABSENT = Node(SCALAR, 0, 0)
_NEEDS_VERSION_2 = "needs `version: 2`, where `compiler`, `units` and `flags` stand in a config of `configs`"


def config_name(text: str) -> str:
    if not CONFIG_NAME.fullmatch(text):
        raise WarnbudgetError(
            f"'{clip(text, 70)}' cannot name a config. Use up to 64 letters, digits and . _ + -, "
            "starting with a letter or a digit, as in gcc-debug."
        )
    return text


class Schema(Values):
    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self._version = 0

    def lanes(self, root: Node) -> BudgetConfigs:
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
        with_shared = partial(
            replace,
            ignore=tuple(map(self.pattern, self.items(top.get("ignore"), "ignore"))),
            avalanche=self._avalanche(top.get("avalanche", _ABSENT)),
            suppress={flag: self._suppression(flag, node) for flag, node in suppressions.items()},
        )
        return BudgetConfigs({each.config: with_shared(each) for each in configs}, self._version)

    def _readable_version(self, root: Node) -> int:
        """0 for a newer format, whose keys we would only misreport."""
        if root.kind != MAPPING:
            self.reject(root, "the budget", "a mapping that starts `version: 1` or `version: 2`")
            return 0
        top = {key.text: value for key, value in root.pairs}
        likeliest = 2 if "configs" in top else 1
        if "version" not in top:
            self.complain(root, f"version is missing; add `version: {likeliest}`")
            return likeliest
        version = self.count(top["version"], "version", least=1)
        if version > NEWEST_VERSION:
            readable = f"this warnbudget reads up to {NEWEST_VERSION}"
            self.complain(top["version"], f"version is {version}, and {readable}. Upgrade warnbudget")
            return 0
        return version if version > 0 else likeliest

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
        compiler = self._asked(self._named(fields.get("compiler"), "compiler"), fields.get("compiler_flags"))
        allowances = self.entries(
            fields.get("flags", _ABSENT), "flags", partial(self._printed_flag, compiler)
        )
        return Budget(
            config=name,
            compiler=compiler,
            bumped_from=self._named(fields.get("bumped_from"), "bumped_from"),
            units=None if fields.get("units", _ABSENT).is_null else self.count(fields["units"], "units"),
            units_exact=self.choice(fields.get("units_exact"), "units_exact", ["false", "true"]) == "true",
            flags={flag: self._allowance(flag, node) for flag, node in allowances.items()},
        )

    def _named(self, node: Node | None, what: str) -> Compiler | None:
        if node is None or node.is_null:
            return None
        if not VALID_NAME.fullmatch(node.text):
            self.reject(node, what, "a name such as clang-22 or gcc-12")
        return versioned(node.text) or Compiler(node.text)

    def _asked(self, compiler: Compiler | None, node: Node | None) -> Compiler | None:
        if node is None:
            return compiler
        fields = self.fields(node, "compiler_flags", ["of", "base", "added", "removed"])
        added, removed = (
            tuple(sorted(filter(None, map(self._flag, self.items(fields.get(key), key)))))
            for key in ("added", "removed")
        )
        owner, base = self._named(fields.get("of"), "of"), self._named(fields.get("base"), "base")
        if compiler is None or owner != compiler or base is None:
            self.complain(node, "compiler_flags was not recorded for this `compiler`; delete it")
            return compiler
        return replace(compiler, base=base.name, added=added, removed=removed)

    def _flag(self, node: Node) -> str | None:
        return self.parsed(flags.typed, node)

    def _printed_flag(self, compiler: Compiler | None, node: Node) -> str | None:
        flag = self._flag(node)
        if flag and self._catalogue.is_mere_group(flag, compiler):
            children = listing(self._catalogue.children(flag), most=20)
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
        allowed = ["max", "paths", *["targets"] * (self._version > 1), "off_in", "reason", "expires"]
        fields = self.fields(node, flag, allowed, {"targets": _NEEDS_VERSION_2})
        if ("max" in fields) == ("paths" in fields):
            found = "both max and paths" if "max" in fields else "neither max nor paths"
            self.complain(node, f"{flag} has {found}; it must have one of them")
        return Allowance(
            self.count(fields["max"], "max") if "max" in fields else 0,
            self.counts(fields.get("paths"), f"the paths of {flag}", self._charged_pattern),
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

    def _charged_pattern(self, node: Node) -> str:
        if node.text.startswith("!"):
            self.complain(
                node, f"'{node.text}' is negated, which a count cannot be; give '{node.text[1:]}' 0"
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
