"""How many compilers may run, where, and for how long."""

from dataclasses import dataclass

from warnbudget.support.machine import available_memory


@dataclass(frozen=True)
class Resources:
    """The fields are the command-line options of the same names."""

    jobs: int
    timeout: float
    memory_per_job: int | None = None
    scheduler: str | None = None

    def threads(self) -> int:
        """How many compilers may run at once on this machine, right now."""
        fit = available_memory() // self.memory_per_job if self.memory_per_job else self.jobs
        return max(1, min(self.jobs, fit))
