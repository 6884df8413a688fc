"""The old name of views/check.py."""

from warnbudget.report.views.check import CheckView as Board

__all__ = ["Board"]
