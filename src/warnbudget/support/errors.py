"""The errors that the user can correct. Any other exception is a bug."""


class WarnbudgetError(Exception):
    """Bad usage or bad input. The message names the thing, what was found and what is allowed."""


class IncompleteError(WarnbudgetError):
    """Nothing was written, because the input may lack some of the build's warnings."""
