"""The old name of terminal/check.py."""

from warnbudget.report.terminal.check import render

__all__ = ["render"]
