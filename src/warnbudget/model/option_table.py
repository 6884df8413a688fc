"""What warnbudget knows about the options of clang and gcc: one row for each option, with its traits.

An option that has no row goes to the compiler unchanged. We show it to the driver (`-###`) to learn what it
does, and if it names a file, the cache watches that file.
"""

from enum import IntFlag, auto
from functools import lru_cache
from typing import NamedTuple


class Trait(IntFlag):
    NONE = 0
    # Written alone, it takes the next word as its value: `-I include`.
    TAKES_VALUE = auto()
    # It hands the next word to a later stage: `-Xclang -Wall`.
    FORWARDS = auto()
    # Its value is a path that the compiler reads.
    PATH = auto()
    INCLUDE_FOLDER = auto()
    FORCED_INCLUDE = auto()
    DEFINES_MACRO = auto()

    # We leave out the options with one of these four traits.
    ACTION = auto()
    WRITES_FILE = auto()
    RESHAPES_OUTPUT = auto()
    PRECOMPILED = auto()

    # An action after which the compiler has not printed all its warnings.
    STOPS_EARLY = auto()
    # Its value differs for each unit of a target.
    NAMES_OUTPUT = auto()
    # The compiler reads files that it does not list, so the unit is compiled every time.
    TOO_HARD = auto()
    # The driver passes it on unchanged, so units that differ only in it can share the driver's plan.
    PASSED_ON = auto()
    # clang and gcc of any version have it.
    PORTABLE = auto()
    WARNING = auto()
    MUTES = auto()
    # It brings in options that the command does not show, or that hold for only some passes.
    HIDES_OPTIONS = auto()
    GPU_TARGET = auto()
    # A GPU compile cannot start without it.
    GPU_RUNTIME = auto()
    LTO = auto()
    READS_PROFILE = auto()
    # These two put lines, columns or the command line in the generated code.
    INSTRUMENTS = auto()
    DEBUG_INFO = auto()


MAPPINGS_OPTION = "--warning-suppression-mappings="

_PREPROCESSOR = Trait.TAKES_VALUE | Trait.PASSED_ON | Trait.PORTABLE
_FOLDER = _PREPROCESSOR | Trait.PATH | Trait.INCLUDE_FOLDER
_WRITES_NAMED_FILE = Trait.WRITES_FILE | Trait.TAKES_VALUE
_NAMES_MORE_OPTIONS = Trait.TAKES_VALUE | Trait.PATH | Trait.HIDES_OPTIONS
_WARNING = Trait.WARNING | Trait.PASSED_ON

# Each row has the options with the same traits. A final `*` matches any rest, and the longest match wins.
_ROWS = (
    # What to make.
    ("-c -S --compile --assemble --precompile -emit-pch -emit-ast", Trait.ACTION),
    ("-E -M -MM -fsyntax-only --preprocess", Trait.ACTION | Trait.STOPS_EARLY),
    ("-x* --language --language=*", Trait.TAKES_VALUE | Trait.PORTABLE),
    # Files that the compiler writes.
    ("-o* --output --output=* -MF* -MT* -MQ* -MJ*", _WRITES_NAMED_FILE | Trait.NAMES_OUTPUT),
    ("-objc* -object* -offload* -openmp* -opt-record*", Trait.NONE),
    ("-MD -MMD -MP -MG -MV --write-dependencies --write-user-dependencies -pipe", Trait.WRITES_FILE),
    ("-dependency-file -dependency-dot -header-include-file -module-dependency-dir", _WRITES_NAMED_FILE),
    ("-serialize-diagnostics --serialize-diagnostics -serialize-diagnostic-file", _WRITES_NAMED_FILE),
    ("-gen-cdb-fragment-path -index-store-path -index-unit-output-path -aux-info*", _WRITES_NAMED_FILE),
    ("-diagnostic-log-file -stats-file=* -split-dwarf-output", _WRITES_NAMED_FILE),
    ("-dumpdir -dumpbase -dumpbase-ext", _WRITES_NAMED_FILE | Trait.PASSED_ON),
    ("-save-temps* --save-temps* -save-stats* --save-stats* -gsplit-dwarf* -time=*", Trait.WRITES_FILE),
    ("-coverage --coverage -ftest-coverage -fprofile-note=* -fstack-usage", Trait.WRITES_FILE),
    ("-ftime-trace* -fproc-stat-report* -fcrash-diagnostics* -gen-reproducer*", Trait.WRITES_FILE),
    ("-fsave-optimization-record* -foptimization-record* -fopt-info* -fcallgraph-info*", Trait.WRITES_FILE),
    ("-fdump-* -da -fthin-link-bitcode=* -fdeps-* -fdiagnostics-add-output=*", Trait.WRITES_FILE),
    ("-fmodule-output* -fmodules-cache-path=* -fmodule-mapper=*", Trait.WRITES_FILE),
    # How warnings are printed.
    ("-fdiagnostics-format* -fdiagnostics-set-output=* -fdiagnostics-plain-output", Trait.RESHAPES_OUTPUT),
    ("-fdiagnostics-color* -fcolor-diagnostics -fdiagnostics-urls* -fmessage-length*", Trait.RESHAPES_OUTPUT),
    (
        "-fno-diagnostics-show-option -fno-diagnostics-show-caret -fno-caret-diagnostics",
        Trait.RESHAPES_OUTPUT,
    ),
    ("-fno-show-column -fno-show-source-location -fno-diagnostics-fixit-info", Trait.RESHAPES_OUTPUT),
    ("-ferror-limit=* -fmax-errors=* -parallel-jobs=* --offload-jobs=*", Trait.RESHAPES_OUTPUT),
    ("-v --verbose -H -### -ftime-report* -fmem-report", Trait.RESHAPES_OUTPUT),
    ("-ferror-limit -fdiagnostics-format", Trait.RESHAPES_OUTPUT | Trait.TAKES_VALUE),  # After -Xclang.
    # The preprocessor.
    ("-D* --define-macro --define-macro=*", _PREPROCESSOR | Trait.DEFINES_MACRO),
    ("-U* --undefine-macro --undefine-macro=*", _PREPROCESSOR),
    ("-I* -isystem* -iquote* -idirafter* --include-directory --include-directory=*", _FOLDER),
    ("-cxx-isystem* -isystem-after* -F* -iframework*", _FOLDER & ~Trait.PORTABLE),
    ("-include* --include --include=* -imacros*", _PREPROCESSOR | Trait.PATH | Trait.FORCED_INCLUDE),
    ("-iprefix* -isysroot* --sysroot --sysroot=* --embed-dir=*", Trait.TAKES_VALUE | Trait.PATH),
    ("-iwithprefix* -iwithprefixbefore* -iwithsysroot* -imultilib* -A", Trait.TAKES_VALUE),
    ("-fmacro-prefix-map=* -ffile-prefix-map=*", Trait.PASSED_ON | Trait.PATH),
    ("-include-pch", Trait.TAKES_VALUE | Trait.PRECOMPILED | Trait.TOO_HARD),
    ("-Winvalid-pch -fno-pch-timestamp -fpch-preprocess", Trait.PRECOMPILED),
    ("-fmodules -fimplicit-modules -fprebuilt-module-path=* -remap", Trait.TOO_HARD),
    ("-fimplicit-module-maps -fmodule-maps -fapinotes -fapinotes-modules", Trait.TOO_HARD),
    ("-fmodule-file=* -fmodule-map-file=*", Trait.TOO_HARD | Trait.PASSED_ON),
    ("-ivfsoverlay* -vfsoverlay*", Trait.TOO_HARD | Trait.TAKES_VALUE),
    # Warnings.
    ("-W*", _WARNING),
    ("-Werror -Wno-error -Wfatal-errors -Wall -Wextra", _WARNING | Trait.PORTABLE),
    ("-pedantic -pedantic-errors --pedantic --pedantic-errors", Trait.PORTABLE),
    ("-w --no-warnings", Trait.MUTES | Trait.PORTABLE),
    (f"{MAPPINGS_OPTION}*", Trait.PASSED_ON | Trait.PATH),
    # Options for other stages and tools.
    ("-Xclang -Xpreprocessor", Trait.FORWARDS),
    ("-Xarch_*", Trait.FORWARDS | Trait.HIDES_OPTIONS),
    ("-Wa,* -Wl,* -Wp,*", Trait.NONE),
    ("-Xassembler -Xlinker -Xanalyzer -Xclangas -mllvm -mmlir --param", Trait.TAKES_VALUE),
    ("-Xcuda-ptxas -Xcuda-fatbinary -Xoffload-linker -Xoffload-compiler -Xopenmp-target", Trait.TAKES_VALUE),
    ("-B* -L* -l -u -z -T -e -framework -weak_framework -rpath -install_name", Trait.TAKES_VALUE),
    ("-wrapper -load -plugin -add-plugin -resource-dir -working-directory", Trait.TAKES_VALUE),
    ("--config --config=* --config-user-dir=* --config-system-dir=*", _NAMES_MORE_OPTIONS),
    ("-specs --specs -specs=* --specs=*", _NAMES_MORE_OPTIONS),
    ("@*", Trait.HIDES_OPTIONS),
    # The target.
    ("-target -arch", Trait.TAKES_VALUE),
    ("--offload-arch=* --cuda-gpu-arch=* --amdgpu-target=*", Trait.GPU_TARGET),
    ("-nogpuinc -nogpulib -nocudainc -nocudalib --no-offload-inc --no-offloadlib", Trait.GPU_RUNTIME),
    ("--rocm-path=* --rocm-device-lib-path=* --hip-path=* --hip-device-lib-path=*", Trait.GPU_RUNTIME),
    ("--hip-version=* --cuda-path=*", Trait.GPU_RUNTIME),
    # The generated code.
    ("-flto -flto=* -fno-lto", Trait.LTO),
    ("-cuid=* -frandom-seed=*", Trait.PASSED_ON),
    ("-fprofile-use* -fbranch-probabilities -fauto-profile*", Trait.READS_PROFILE | Trait.TOO_HARD),
    ("-fprofile-instr-use*", Trait.TOO_HARD),
    ("-fsanitize* -fno-sanitize* -fcoverage* -fno-coverage*", Trait.INSTRUMENTS),
    ("-fprofile-arcs -fprofile-generate* -fprofile-instr-generate* -fcs-profile-gen*", Trait.INSTRUMENTS),
    ("-fsanitize-ignorelist=* -fsanitize-blacklist=* -fprofile-list=*", Trait.INSTRUMENTS | Trait.PATH),
    ("-g* -frecord-gcc-switches -frecord-command-line -fverbose-asm -dA -dp -dP", Trait.DEBUG_INFO),
    (
        "-fdebug-prefix-map=* -fdebug-compilation-dir=* -ffile-compilation-dir=*",
        Trait.DEBUG_INFO | Trait.PASSED_ON,
    ),
    ("-fdebug-compilation-dir", Trait.DEBUG_INFO | Trait.PASSED_ON | Trait.TAKES_VALUE),
    ("-fcoverage-prefix-map=* -fprofile-prefix-map=*", Trait.INSTRUMENTS | Trait.PASSED_ON),
    ("-gcc-toolchain", Trait.TAKES_VALUE),
)
_TRAITS = {name: traits for names, traits in _ROWS for name in names.split()}
_PREFIXES = sorted((name[:-1] for name in _TRAITS if name.endswith("*")), key=len, reverse=True)


class Option(NamedTuple):
    """One word of a command, as the table reads it. `-Iinclude` has the name `-I` and the value `include`."""

    name: str
    joined_value: str
    traits: Trait

    def has(self, traits: Trait) -> bool:
        """Whether it has any of these."""
        return int(self.traits) & int(traits) != 0

    @property
    def takes_next_word(self) -> bool:
        return not self.joined_value and not self.name.endswith("=") and self.has(Trait.TAKES_VALUE)


@lru_cache(maxsize=1 << 14)
def look_up(word: str) -> Option:
    if word in _TRAITS:
        return Option(word, "", _TRAITS[word])
    if word.startswith(("-", "@")) and (prefix := next(filter(word.startswith, _PREFIXES), None)):
        return Option(prefix, word[len(prefix) :], _TRAITS[prefix + "*"])
    return Option(word, "", Trait.NONE)


def options_with(trait: Trait) -> tuple[str, ...]:
    return tuple(name for name, traits in _TRAITS.items() if trait in traits)
