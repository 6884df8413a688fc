"""Write the flag catalogue from real compilers.

usage: make_catalogue.py GCC CLANG... > src/warnbudget/model/catalogue.json

Give one clang for each version. The group tree comes from the diagtool beside each clang. Where there is
none, it is worked out from which warnings each group switches in the compiler itself.
"""

import itertools
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from warnbudget.compile.command.probe import flags_of, name_of
from warnbudget.compile.run.process import find_executable
from warnbudget.model.flags import canonical, demoting, is_flag
from warnbudget.support.words import spans

Tree = dict[str, set[str]]
LANGUAGES = ("c", "c++")


def mappings(clang: str, group: str, options: list[str]) -> list[tuple[str, str]]:
    """(flag, state) for each warning that the options or a pragma for `group` touched."""
    source = f'int x;\n#pragma clang diagnostic ignored "{group}"\n#pragma clang __debug diag_mapping\n'
    command = [clang, "-fsyntax-only", "-xc", "-", *options]
    dump = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stderr
    if options:
        dump = re.split(r"(?m)^  \S.*: state ", dump)[1]  # The state before the pragma.
    return [(canonical(name), state) for name, state in re.findall(r"(?m)^    (\S+): (.*)$", dump)]


def default_states(clang: str, flags: frozenset[str]) -> dict[str, set[bool]]:
    """For each flag that prints, whether its warnings are on. -Wno-error=x touches x and enables nothing."""
    states = defaultdict(set)
    for flag, state in mappings(clang, "-Wcomment", [demoting(flag) for flag in flags]):
        if flag in flags and not state.startswith("remark"):
            states[flag].add(not state.startswith("ignored"))
    return states


def tree_from_diagtool(diagtool: Path) -> Tree:
    tree: Tree = defaultdict(set)
    lineage: list[str] = []
    output = subprocess.run([diagtool, "tree"], capture_output=True, text=True, check=True).stdout
    for indent, name in re.findall(r"(?m)^( *)(-W\S*)$", output):
        lineage[len(indent) // 2 :] = [canonical(name)]
        if indent and is_flag(lineage[-2]) and lineage[-2] != lineage[-1]:
            tree[lineage[-2]].add(lineage[-1])
    return tree


def covered_by_groups(clang: str, flags: frozenset[str]) -> Tree:
    """The printing flags that each group switches, itself included."""

    def covered(flag: str) -> set[str]:
        return {name for name, state in mappings(clang, flag, []) if "pragma" in state}

    with ThreadPoolExecutor() as pool:
        return dict(zip(flags, pool.map(covered, flags), strict=True))


def tree_from_coverage(covers: Tree, previous: Tree, older: frozenset[str]) -> Tree:
    """The smallest tree in which each group covers what the compiler says it does.

    Coverage cannot show an edge to a group with no warnings of its own. Such an edge is kept from the
    previous version while it still fits, and a new such group goes under those that cover more than it does.
    """

    def is_under(child: str, parent: str) -> bool:
        if child in covers[child]:
            return child in covers[parent]
        if child in older:
            return child in previous.get(parent, ()) and covers[child] <= covers[parent]
        return len(covers[child]) > 1 and covers[child] < covers[parent]

    below = {
        parent: {child for child in covers if child != parent and is_under(child, parent)}
        for parent in covers
    }
    return {
        parent: {
            child
            for child in found
            if child in previous.get(parent, ()) or not any(child in below[other] for other in found)
        }
        for parent, found in below.items()
    }


def is_quiet(gcc: str, flag: str, language: str) -> bool:
    """Whether gcc takes the flag without a word."""
    command = [gcc, flag, demoting(flag), "-fsyntax-only", "-x", language, "-"]
    return not subprocess.run(command, input=b"extern int x;\n", capture_output=True).stderr


def gcc_states(gcc: str, *options: str) -> dict[str, bool]:
    """Whether each warning is on under these options, in C or in C++."""
    on: dict[str, bool] = defaultdict(bool)
    for language in LANGUAGES:
        command = [gcc, "-Q", "--help=warnings", *options, "-fsyntax-only", "-x", language, os.devnull]
        output = subprocess.run(command, capture_output=True, text=True).stdout
        for name, state in re.findall(r"(?m)^  (-W[^\s<\[]+)\S*\s+(\[enabled]|\[disabled]|-?\d+)$", output):
            if not name.startswith(("-Wno-", "-Werror")):
                on[canonical(name)] |= state not in ("[disabled]", "0")
    # Debian's gcc lists this one as Modula-2's, without its state.
    command = [gcc, *options, "-fsyntax-only", "-xc", "-"]
    output = subprocess.run(command, input="void f(int spare) {}", capture_output=True, text=True).stderr
    return on | {"-Wunused-parameter": "unused-parameter]" in output}


def gcc_switches(gcc: str, flags: list[str]) -> dict[str, list[list[str]]]:
    """For each flag, the groups that turn it on: alone, or as one of a pair such as -Wall -Wextra."""

    def turned_on(*groups: str) -> set[str]:
        options = [f"{group}=2" if group == "-Wformat" else group for group in groups]
        return {flag for flag, on in gcc_states(gcc, *options).items() if on} - {*groups}

    by_default = turned_on()
    alone = {flag: turned_on(flag) - by_default for flag in flags}
    ways = defaultdict(list)
    for group, members in alone.items():
        for flag in members:
            ways[flag].append([group])
    for pair in itertools.combinations([group for group, members in alone.items() if len(members) > 1], 2):
        for flag in turned_on(*pair) - by_default - alone[pair[0]] - alone[pair[1]]:
            ways[flag].append(list(pair))
    return dict(sorted(ways.items()))


def gcc_facts(gcc: str) -> dict:
    flags = sorted(flags_of(gcc, "gcc"))
    c, cxx = ({flag for flag in flags if is_quiet(gcc, flag, language)} for language in LANGUAGES)
    return {
        "name": name_of(gcc),
        "flags": flags,
        "quiet": sorted(c & cxx),
        "only_in": {"c": sorted(c - cxx), "c++": sorted(cxx - c)},
        "off": sorted(flag for flag, on in gcc_states(gcc).items() if not on),
        "switches": gcc_switches(gcc, sorted(c | cxx)),
    }


def gpu_targets(clangs: list[str]) -> list[str]:
    """Every name that a summary line can give a pass."""
    names = {"host", "amdgcnspirv", "spirv64-amd-amdhsa"}
    for clang, triple in itertools.product(clangs, ("amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda")):
        command = [clang, "-cc1", "-triple", triple, "-target-cpu", "none", "-xc", os.devnull]
        valid = subprocess.run(command, capture_output=True, text=True).stderr
        names.update(re.findall(r"\b(?:gfx|sm_)[\w-]+", valid))
    return sorted(names)


def as_ranges(versions: list[int]) -> str:
    return ",".join(spans(versions, "-"))


def main(gcc: str, *clangs: str) -> None:
    facts: dict = defaultdict(lambda: defaultdict(list))
    edges: dict = defaultdict(lambda: defaultdict(list))
    by_version = {int(name_of(clang).split("-")[-1]): clang for clang in map(find_executable, clangs)}
    tree: Tree = {}
    derived = []
    for version, clang in sorted(by_version.items()):
        flags = flags_of(clang, "clang")
        diagtool = Path(clang).resolve().with_name("diagtool")
        if diagtool.exists():
            tree = tree_from_diagtool(diagtool)
        else:
            tree = tree_from_coverage(covered_by_groups(clang, flags), tree, frozenset(facts))
            derived.append(version)
        states = default_states(clang, flags)
        for flag in flags:
            on = states.get(flag, set())
            holds = {"known": True, "prints": on, "default": on == {True}, "partly": len(on) == 2}
            for fact in filter(holds.get, holds):
                facts[flag][fact].append(version)
            for child in tree.get(flag, ()):
                edges[flag][child].append(version)
    rows = []
    for flag in sorted(facts):
        row: dict = {fact: as_ranges(versions) for fact, versions in facts[flag].items()}
        if flag in edges:
            row["children"] = {child: as_ranges(versions) for child, versions in sorted(edges[flag].items())}
        rows.append(f"{json.dumps(flag)}: {json.dumps(row)}")
    head = {
        "versions": as_ranges(sorted(by_version)),
        "tree_derived_without_diagtool": as_ranges(derived),
        "targets": gpu_targets(list(by_version.values())),
        "gcc": gcc_facts(gcc),
    }
    print(json.dumps(head)[:-1] + ',\n"clang": {\n' + ",\n".join(rows) + "\n}}")


if __name__ == "__main__":
    main(*sys.argv[1:])
