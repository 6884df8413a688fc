"""The entry point and the error boundary."""

import atexit
import gc
import importlib
import logging
import sys
from typing import Any

import click

from warnbudget import __version__
from warnbudget.cli import console, exits, help, options
from warnbudget.support.errors import IncompleteError, WarnbudgetError

_COMMANDS = [name for names in help.COMMANDS.values() for name in names]
_log = logging.getLogger(__name__)


def _tune_memory() -> None:
    # Sites have no reference cycles, so the garbage collector would walk them all and free nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once a block this large has been freed, glibc reuses the log reader's buffers and does not map new ones.
    bytes(24 << 20)


class _Warnbudget(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Imported on demand, so that `check` does not pay for the others."""
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"warnbudget.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {
            name: (name, command.get_short_help_str(80))
            for name in _COMMANDS
            if (command := self.get_command(ctx, name))
        }
        help.write_sections(
            formatter,
            {job: [rows[name] for name in names] for job, names in help.COMMANDS.items()},
        )

    def invoke(self, ctx: click.Context) -> Any:
        _tune_memory()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except WarnbudgetError as error:
            console.complain(str(error))
            sys.exit(exits.INCOMPLETE if isinstance(error, IncompleteError) else exits.BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(exits.INTERRUPTED)
        except BrokenPipeError:
            sys.exit(exits.CLOSED_PIPE)
        except OSError as error:
            console.complain(str(error))
            sys.exit(exits.BAD_INPUT)
        except Exception as error:
            _log.debug("the traceback", exc_info=True)
            console.complain(f"a bug in warnbudget: {error!r}. Run again with -v for the traceback.")
            sys.exit(exits.BUG)


@click.group(cls=_Warnbudget, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="warnbudget")
@options.verbose
def main() -> None:
    """Keep clang, hipcc and gcc warnings within a budget.

    \b
    Example:
      warnbudget init -p build                        # once
      warnbudget check                                # every day
      warnbudget bump clang++-23 --reason "LLVM 23"   # a new compiler
      warnbudget fix && warnbudget update             # fewer warnings

    \b
    Exit codes: 0 done or within budget, 1 over budget, 2 bad usage or input,
    3 avalanche, 4 the input proves too little, 70 a bug in warnbudget.
    """
