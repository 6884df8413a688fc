"""The formats that `suppress` writes."""

from warnbudget.suppressions.formats import cmake, data, make, mappings, meson, options, pragma

# It stays first, which makes it the default of --format too.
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
