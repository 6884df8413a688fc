"""The former name of `Trials`."""

from warnbudget.compile.trials import Trials as Surveyor

__all__ = ["Surveyor"]
