"""The formats that `suppress` writes."""

from warnbudget.suppressions.formats import as_json as data
from warnbudget.suppressions.formats import cmake, make, mappings, meson, options, pragma

# The command line takes the first entry of SYNTAXES as the default of --format.
DEFAULT = "flags"
SYNTAXES = {
    DEFAULT: options.LINE,
    "rsp": options.RESPONSE_FILE,
    "cmake": cmake.SYNTAX,
    "meson": meson.SYNTAX,
    "make": make.SYNTAX,
    "pragma": pragma.HEADER,
    "pragma-push": pragma.PUSH,
    "pragma-pop": pragma.POP,
    "mappings": mappings.SYNTAX,
    "json": data.SYNTAX,
}
