"""Regular expressions that are compiled on first use.

There are hundreds of patterns, and a typical run needs only a few. Compiling them all on import
would make every command start more slowly.
"""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # The method is stored on the instance, so later calls cost the same as on a compiled pattern.
        value = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, value)
        return value


def lazy_regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`. Call the result's own methods, and do not pass it to a function of `re`."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
