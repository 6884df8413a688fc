"""Moved to file.py and preprocessor.py."""

from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Conditional, Directive

__all__ = ["Conditional", "Directive", "SourceFile"]
