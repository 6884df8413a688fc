"""The key that a job's result is stored under: all that decides it, apart from the files that it reads.

The less the key holds, the more often a result can be reused. So it has the driver's plan in place of the
compiler's name and environment, and it has neither the edited contents nor the checkout's own path.
"""

import os

from warnbudget.compile.cache.file_view import FileView
from warnbudget.compile.cache.store import key_of
from warnbudget.compile.command.arguments import Argument, without_empty_brackets, words_of
from warnbudget.compile.command.compilers import Compilers, Reaction
from warnbudget.compile.job import Goal, Job
from warnbudget.model.option_table import MAPPINGS_OPTION

_TOLERATE_UNKNOWN_FLAGS = "-Wno-unknown-warning-option"


def cache_key(job: Job, goal: Goal, view: FileView, compilers: Compilers) -> bytes:
    """`goal` replaces the job's own, since one compile can meet several goals."""
    entry = job.entry
    facts = [job.plan.fingerprint, entry.directory, view.checkout.site_path[entry.file], repr(entry.env)]
    facts += [
        f"{job.is_syntax_only} {job.overrides.keep_fatal} {goal.name}",
        *_deciding_words(job, compilers),
    ]
    # A mapping file's absolute patterns stop matching when the checkout moves.
    mappings = (argument.value for argument in job.options if argument.option.startswith(MAPPINGS_OPTION))
    facts += [os.fsdecode(view.read(job.absolute(path)) or b"") for path in mappings]
    # Code holds the checkout's own path wherever __FILE__ is, so it is good only in this place.
    return key_of(view.checkout.portable_command("\0".join(facts)) + (entry.file if goal.wants_code else ""))


def _deciding_words(job: Job, compilers: Compilers) -> list[str]:
    # The plan has the language, whether -x or the source's suffix gave it.
    deciding = [argument for argument in job.options if argument.name != "-x"]
    if not job.overrides.keep_fatal and _takes_demotions_quietly(job, compilers):
        deciding = [argument for argument in deciding if not _is_demotion(argument)]
    return without_empty_brackets(words_of(deciding))


def _takes_demotions_quietly(job: Job, compilers: Compilers) -> bool:
    """When no warning is fatal, -Wno-error=x matters only if the compiler complains that it lacks x."""
    words = sorted({argument.option for argument in job.options if _is_demotion(argument)})
    if not words:
        return False
    if _TOLERATE_UNKNOWN_FLAGS in job.words:
        words.append(_TOLERATE_UNKNOWN_FLAGS)
    installed = compilers.find(job.executable, job.question.env)
    return compilers.try_warning_options(installed, job.entry.source_language, words) is Reaction.QUIET


def _is_demotion(argument: Argument) -> bool:
    return argument.option.startswith("-Wno-error=") and argument.forwarder in (None, "-Xclang")
