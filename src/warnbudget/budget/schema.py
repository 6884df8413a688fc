"""What a version 1 budget may hold."""

from dataclasses import replace

from warnbudget.budget.model import (
    DEMOTE,
    KEEP,
    SILENCE,
    VERSION,
    WARN,
    Allowance,
    Avalanche,
    Budget,
    Suppression,
)
from warnbudget.budget.nodes import MAPPING, Node
from warnbudget.budget.values import Values
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import VALID_NAME, Compiler, versioned
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing

_KEYS = "version compiler bumped_from units ignore avalanche flags suppress compiler_flags"


class Schema(Values):
    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self._compiler: Compiler | None = None

    def budget(self, root: Node) -> Budget:
        if not self._is_this_version(root):
            return Budget()
        top = self.fields(root, "a budget", _KEYS.split())
        absent = Node("text", 0, 0)
        self._compiler = self._asked(self._named(top.get("compiler"), "compiler"), top.get("compiler_flags"))
        allowances = self.entries(top.get("flags", absent), "flags", self._printed_flag)
        suppressions = self.entries(top.get("suppress", absent), "suppress", self._suppressible_flag)
        return Budget(
            compiler=self._compiler,
            bumped_from=self._named(top.get("bumped_from"), "bumped_from"),
            units=None if top.get("units", absent).is_null else self.count(top["units"], "units"),
            ignore=tuple(map(self.pattern, self.items(top.get("ignore"), "ignore"))),
            avalanche=self._avalanche(top.get("avalanche", absent)),
            flags={flag: self._allowance(flag, node) for flag, node in allowances.items()},
            suppress={flag: self._suppression(flag, node) for flag, node in suppressions.items()},
        )

    def _is_this_version(self, root: Node) -> bool:
        """A newer format has keys that we would only misreport."""
        if root.kind != MAPPING:
            self.reject(root, "the budget", f"a mapping that starts `version: {VERSION}`")
            return False
        node = next((value for key, value in root.pairs if key.text == "version"), None)
        if node is None:
            self.complain(root, f"version is missing; add `version: {VERSION}`")
        elif (version := self.count(node, "version", least=1)) > VERSION:
            self.complain(
                node, f"version is {version}, and this warnbudget reads {VERSION}. Upgrade warnbudget"
            )
            return False
        return True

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
        try:
            return flags.typed(node.text)
        except WarnbudgetError as error:
            self.complain(node, str(error))
            return None

    def _printed_flag(self, node: Node) -> str | None:
        flag = self._flag(node)
        if flag and self._catalogue.is_mere_group(flag, self._compiler):
            children = listing(self._catalogue.children(flag), most=20)
            self.complain(node, f"{flag} is a group that clang never prints. Use its children: {children}")
        elif flag == "-Weverything":
            self.complain(node, f"{flag} is never printed. Use the flag in each warning's brackets")
        return flag

    def _suppressible_flag(self, node: Node) -> str | None:
        flag = self._printed_flag(node)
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
        fields = self.fields(node, flag, ["max", "paths", "reason", "expires"])
        if ("max" in fields) == ("paths" in fields):
            found = "both max and paths" if "max" in fields else "neither max nor paths"
            self.complain(node, f"{flag} has {found}; it must have one of them")
        paths = None
        if "paths" in fields:
            limits = self.entries(fields["paths"], f"the paths of {flag}", self._charged_pattern)
            paths = {pattern: self.count(limit, pattern) for pattern, limit in limits.items()}
        return Allowance(
            self.count(fields["max"], "max") if "max" in fields else 0,
            paths,
            self.text(fields.get("reason"), "reason"),
            self.date(fields.get("expires"), "expires"),
        )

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
