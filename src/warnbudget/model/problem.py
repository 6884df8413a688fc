"""A reason why an input may lack some warnings, so that its counts are only a lower bound."""

from enum import Enum


class ProblemKind(str, Enum):
    FAILED = "failed"  # The build, or one unit, did not compile.
    CUT = "cut"  # The log starts late or stops early.
    LOST = "lost"  # Parallel jobs garbled some lines, or a tool dropped them.
    NOT_UNDERSTOOD = "not-understood"  # Lines look like diagnostics, in a dialect that is not read.
    NOTHING_COMPILED = "nothing-compiled"
    NO_FLAGS = "no-flags"  # Warnings do not name their flags.
    INTERRUPTED = "interrupted"
    NARROWED = "narrowed"  # A filter such as --flag left out some sites.
    MISSING_SHARD = "missing-shard"
    UNSUPPRESSED = "unsuppressed"  # It was compiled without the suppressions that the build uses.
    TOO_FEW_UNITS = "too-few-units"
    TURNED_OFF = "turned-off"  # The commands turn off warnings that have a budget.
    NO_TARGET = "no-target"
    UNPLACED = "unplaced"  # A site's path cannot be found in the repository.
    STALE_DATABASE = "stale-database"  # The build tool would write the compilation database again.
    OTHER_CHECKOUT = "other-checkout"  # The compilation database names the sources of another checkout.
    KILLED = "killed"  # A signal ended the compiler, as when memory runs out.
    MISSING_TARGET = "missing-target"  # The build lacks one of the config's GPU targets.
    MISSING_LANE = "missing-lane"  # A lane's build folder is not on this machine.
    OTHER = "other"


class Problem(str):
    """A sentence for the user. Code looks at its `kind`, and at the name of the `unit` that it is about.

    It is a `str` because the Python interface promises problems as text.
    """

    kind: ProblemKind
    unit: str | None

    def __new__(
        cls, sentence: str, kind: ProblemKind = ProblemKind.OTHER, unit: str | None = None
    ) -> "Problem":
        problem = super().__new__(cls, sentence)
        problem.kind, problem.unit = kind, unit
        return problem
