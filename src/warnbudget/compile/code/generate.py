"""Making the compiler write a unit's code, for a comparison before and after an edit."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from warnbudget.compile.code.generated import GeneratedCode, Listing, Positions
from warnbudget.compile.code.output import OutputReader
from warnbudget.compile.command.arguments import Argument
from warnbudget.compile.job import Goal, Job
from warnbudget.model.option_table import Trait

# A listing up to this size is always kept, which saves compiling again if the unit turns out to differ.
_SMALL_LISTING = 1 << 20

# clang stops before it optimises: equal input to the optimiser gives equal output.
_CLANG = ("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fdiscard-value-names")
_CLANG_LINES = ("-gline-tables-only", "-gcolumn-info")
# With any prefix map, as edited contents need one, clang tidies the path in __FILE__. So both sides get one.
_CLANG_FILE_MACRO = "-fmacro-prefix-map=/dev/null=/dev/null"
# Section anchors make each function depend on the position of every variable.
_GCC = ("-g0", "-fno-lto", "-frandom-seed=0", "-fno-section-anchors")

# These generate the functions that nothing calls.
_CLANG_UNUSED = ("-femit-all-decls",)
_GCC_UNUSED = ("-fkeep-inline-functions", "-fkeep-static-functions")

# A sanitizer stays on, as the source may test for it. These leave out its tables of lines and columns.
_CLANG_SANITIZER = ("-fsanitize-trap=all", "-fno-sanitize=vptr")
_GCC_SANITIZER = (
    "-fsanitize-undefined-trap-on-error",
    "-fno-sanitize=vptr",
    "--param=asan-globals=0",
    "--param=asan-stack=0",
)

# Later releases take the date from SOURCE_DATE_EPOCH, which is fixed for every compile.
_LAST_CLANG_WITH_A_LIVE_DATE = 15
_FIXED_DATE = ('-D__DATE__="Jan  1 1970"', '-D__TIME__="00:00:00"', "-Wno-builtin-macro-redefined")


class RunCompiler(Protocol):
    def __call__(self, words: Sequence[str], warnings: bool = False, exact: bool = True) -> bool:
        """True if it worked. With `warnings`, what it prints stands for the unit's usual compile.

        `exact=False` says that our options may have changed those warnings, so `check` must not reuse them.
        """


def generate_code(job: Job, run: RunCompiler, folder: Path) -> str | None:
    """A `GeneratedCode` as text. None if the compiler makes no code of this unit."""
    files = [folder / f"code-{index}" for index in range(len(job.passes))]
    commands = [
        [*_kept_options(compiler_pass.options), *_our_options(job, file), "-S", "-o", str(file)]
        for compiler_pass, file in zip(job.passes, files, strict=True)
    ]
    # On gcc, the functions that nothing calls would add warnings, and change what is inlined.
    shows_warnings = job.is_syntax_only and not any(map(_is_profiling, job.options))
    unused = _CLANG_UNUSED if job.is_clang else _GCC_UNUSED
    for command, file in zip(commands, files, strict=True):
        # The compiler may refuse a function that nothing calls. Its lines then count as not compiled.
        works = run([*command, *unused], shows_warnings, not _has_live_date(job)) or run(command)
        if not (works and file.exists()):
            return None
    return _read(job, files, OutputReader(job.entry.directory, str(folder.resolve() / "overlay"))).to_text()


def _kept_options(options: Sequence[Argument]) -> Iterator[str]:
    for argument in options:
        if argument.option.startswith("-ffile-prefix-map="):
            # Keep what it does to __FILE__, but not to the paths in the line tables.
            yield from (word.replace("-ffile-", "-fmacro-", 1) for word in argument.words)
        elif not (argument.has(Trait.DEBUG_INFO) or _is_profiling(argument)):
            yield from argument.words


def _our_options(job: Job, output: Path) -> Iterator[str]:
    if job.is_clang:
        yield from (*_CLANG, *_CLANG_LINES, _CLANG_FILE_MACRO)
    else:
        yield from (*_GCC, f"-fdump-tree-cfg-lineno={_dump_of(output)}")
    if any(argument.option.startswith("-fsanitize=") for argument in job.options):
        yield from _CLANG_SANITIZER if job.is_clang else _GCC_SANITIZER
    if job.is_for_gpu:
        # By default this ID, which is part of some names, depends on the file and the options.
        # The driver of clang 15 passes it on only to some passes.
        yield from ("-cuid=0", "-Xclang", "-cuid=0")
    if _has_live_date(job):
        yield from _FIXED_DATE


def _read(job: Job, files: Sequence[Path], reader: OutputReader) -> GeneratedCode:
    digest, listings = hashlib.sha256(), []
    positions: Positions = {}
    keeps_listing = (
        job.goal is Goal.CODE_WITH_LISTING or sum(file.stat().st_size for file in files) <= _SMALL_LISTING
    )
    for compiler_pass, file in zip(job.passes, files, strict=True):
        if job.is_clang:
            summary, pieces = reader.summary_of_llvm_ir(file), reader.llvm_ir(file)
        else:
            summary, pieces = reader.summary_of_assembly(file, _dump_of(file)), reader.assembly(file)
        digest.update(summary.digest)
        for path, found in summary.positions.items():
            positions.setdefault(path, set()).update(found)
        if keeps_listing:
            text = b"".join(pieces).decode("latin-1")
            listings.append(Listing(compiler_pass.target or "", job.is_clang, text, summary.places))
    return GeneratedCode.of(digest.hexdigest(), positions, listings)


def _is_profiling(argument: Argument) -> bool:
    """Counters for a profile or for coverage put lines, columns and paths in the code."""
    return argument.has(Trait.INSTRUMENTS) and "sanitize" not in argument.option


def _has_live_date(job: Job) -> bool:
    return job.is_clang and (job.compiler.version or 0) <= _LAST_CLANG_WITH_A_LIVE_DATE


def _dump_of(output: Path) -> Path:
    return output.with_suffix(".cfg")
