"""Moved to commands/suppress.py."""

from warnbudget.commands.suppress import suppress_in_place as suppress_in_place
