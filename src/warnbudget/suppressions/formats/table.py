"""The formats that `suppress` writes. The first is the default."""

from warnbudget.suppressions.formats import cmake, data, make, mappings, meson, options, pragma

SYNTAXES = {
    "flags": options.LINE,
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
