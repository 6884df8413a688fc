"""A digest of the code that a unit compiles to, which shows whether an edit changed what the program does."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from warnbudget.compile.command.arguments import Group, words_of
from warnbudget.compile.job import Job

# These put columns or the command line in the code.
_INSTRUMENTS = re.compile(r"-f(?:no-)?(?:sanitize|profile-(?:arcs|instr-gen|gen)|coverage)")
_DESCRIBES = re.compile(r"-g(?!cc)|-frecord-(?:gcc|comm)")
# clang stops before it optimises: equal input to the optimiser gives equal output.
_CLANG = ["-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fdiscard-value-names"]
_FIRST_CLANG_WITH_SOURCE_DATE_EPOCH = 16
_DATES = ['-D__DATE__="Jan  1 1970"', '-D__TIME__="00:00:00"', "-Wno-builtin-macro-redefined"]
_PLACES_IN_ASSEMBLY = re.compile(rb'^(?:\t\.file\t|# \d+ ").*', re.M)
# gcc numbers these labels by the functions that it has parsed, used or not. Strings are passed over.
_LABEL = re.compile(rb'"(?:[^"\\\n]|\\.)*"|(\.L[A-Z]+\d+)')
# clang names a type after the path, line and column of each lambda or unnamed struct in it.
_TYPE_NAME = re.compile(rb'"[^"\n]*"|(%"[^"\n]*")')


def command(job: Job, options: Sequence[Group], output: Path) -> list[str]:
    """For one pass, which has these options."""
    words = words_of(
        each for each in options if not (_INSTRUMENTS.match(each.option) or _DESCRIBES.match(each.option))
    )
    words += [*(_CLANG if job.is_clang else ["-frandom-seed=0"]), "-g0", "-fno-lto", "-S", "-o", str(output)]
    if job.toolchain.is_for_gpu:
        # Each pass is given the options of all, and would call the others' unused.
        words += ["-fuse-cuid=none", "-Qunused-arguments"]
    return words + _DATES * (
        job.is_clang and (job.compiler.version or 0) < _FIRST_CLANG_WITH_SOURCE_DATE_EPOCH
    )


def shows_every_warning(job: Job) -> bool:
    """Whether the compile that writes the code can also stand for the usual one, which halves the cost."""
    needs_back_end = job.is_clang and not job.is_syntax_only
    return not needs_back_end and not any(_INSTRUMENTS.match(each.option) for each in job.options)


def digest(outputs: Iterable[bytes], is_clang: bool) -> str:
    whole = hashlib.sha256()
    for output in outputs:
        if is_clang:
            whole.update(_renumbered(_TYPE_NAME, _without_places(output)))
        else:
            whole.update(_renumbered(_LABEL, _PLACES_IN_ASSEMBLY.sub(b"", output)))
    return whole.hexdigest()


def _without_places(module: bytes) -> bytes:
    """Inline assembly points to a node that holds its offset in the source."""
    offsets = set(re.findall(rb"!srcloc (!\d+)", module))
    lines = (line for line in module.split(b"\n") if line.partition(b" = ")[0] not in offsets)
    return b"\n".join(line for line in lines if not line.startswith((b"; ModuleID", b"source_filename")))


def _renumbered(names: re.Pattern[bytes], code: bytes) -> bytes:
    """Each name, which is the pattern's first group, becomes its place in the order of first use."""
    numbers: dict[bytes, int] = {}

    def renumber(found: re.Match[bytes]) -> bytes:
        return b".L_%d" % numbers.setdefault(found[1], len(numbers)) if found[1] else found[0]

    return names.sub(renumber, code)
