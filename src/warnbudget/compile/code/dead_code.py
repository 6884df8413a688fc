"""Removing from a function in LLVM IR the instructions that can have no effect.

Before it optimises, clang gives an unused variable a place on the stack, and loads `n` for `(void)n;` in C.
Neither should count as a change to the code.
"""

import re
from collections import Counter, defaultdict

from warnbudget.support.lazy_regex import lazy_regex

# Values have numbers, except under a sanitizer, where clang keeps their names.
_NAME = r'(?:[-\w$.]+|"[^"\n]*")'
# A value or a label. Strings are matched only to pass over them.
_VALUE = lazy_regex(rf'%({_NAME})|^({_NAME})(?=:$)|"[^"\n]*"', re.M)
_RESULT = lazy_regex(rf"  %({_NAME}) = (\w+)(?: (volatile|atomic))?")
_WITHOUT_EFFECT = {
    *("alloca", "load", "getelementptr", "icmp", "select"),
    *("bitcast", "addrspacecast", "ptrtoint", "inttoptr", "trunc", "zext", "sext"),
    *("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"),
}
_CAST_OF_A_POINTER = lazy_regex(rf"  %{_NAME} = (?:bitcast|addrspacecast) [^%]* %({_NAME}) to ")
# The last operand is where it writes.
_STORE = lazy_regex(rf"  store (?!volatile|atomic).* %({_NAME}), align \d+(?:, !.*)?$")
_LIFETIME_MARK = lazy_regex(rf"  call (?:addrspace\(\d+\) )?void @llvm\.lifetime\.[^%]*%({_NAME})\)")
_BLOCK_THAT_ONLY_JUMPS = lazy_regex(rf"\n({_NAME}):\n  br label %({_NAME})(?=\n)")
_JUMP_TO_THE_NEXT_LINE = lazy_regex(rf"\n  br label %({_NAME})\n\1:(?=\n(?!.* = phi ))")


def without_dead_code(function: str) -> str:
    """The values that are left are numbered anew."""
    lines = [line for line in function.split("\n") if line]
    defined_at: dict[str, int] = {}
    # For each pointer to a local variable, the `alloca` that made the variable.
    variable_of: dict[str, str] = {}
    writes_to: defaultdict[str, list[int]] = defaultdict(list)
    needed: list[int] = []
    for index, line in enumerate(lines):
        result, write = _RESULT.match(line), _STORE.match(line) or _LIFETIME_MARK.match(line)
        if result and result[2] in _WITHOUT_EFFECT and not result[3]:
            defined_at[result[1]] = index
            if result[2] == "alloca":
                variable_of[result[1]] = result[1]
            elif (cast := _CAST_OF_A_POINTER.match(line)) and cast[1] in variable_of:
                variable_of[result[1]] = variable_of[cast[1]]
        elif write and write[1] in variable_of:
            writes_to[variable_of[write[1]]].append(index)
        else:
            needed.append(index)

    kept: set[int] = set()
    while needed:
        if (index := needed.pop()) not in kept:
            kept.add(index)
            for value, _ in _VALUE.findall(lines[index]):
                # A write to a variable counts once anything else needs that variable.
                needed += writes_to.pop(value, [])
                needed += [defined_at[value]] if value in defined_at else []
    return _renumbered(_without_idle_jumps("\n".join(lines[index] for index in sorted(kept))))


def _without_idle_jumps(function: str) -> str:
    """Such as those of `default: break;` and of `do { ... } while (0)`."""
    # A phi names the blocks that lead to it, and `blockaddress` is a block's address.
    naming_lines = re.findall(r"(?:= phi |blockaddress).*", function)
    named = {value for line in naming_lines for value, _ in _VALUE.findall(line)}
    targets: dict[str, str] = {}

    def final(label: str) -> str:
        while label in targets:
            label = targets[label]
        return label

    def remove_block(block: re.Match[str]) -> str:
        label, target = block.groups()
        if label in named or final(target) == label:  # The second is an endless loop.
            return block[0]
        targets[label] = target
        return ""

    function = _BLOCK_THAT_ONLY_JUMPS.sub(remove_block, function)
    function = _VALUE.sub(lambda found: f"%{final(found[1])}" if found[1] else found[0], function)
    uses = Counter(value for value, _ in _VALUE.findall(function))
    return _JUMP_TO_THE_NEXT_LINE.sub(lambda jump: jump[0] if uses[jump[1]] > 1 else "", function)


def _renumbered(function: str) -> str:
    numbers: dict[str, int] = {}

    def renumber(found: re.Match[str]) -> str:
        if not (old := found[1] or found[2]):
            return found[0]
        return f"{'%' if found[1] else ''}{numbers.setdefault(old, len(numbers))}"

    return _VALUE.sub(renumber, function)
