"""The exit codes, which users' scripts depend on."""

OK = 0
FAILED = 1
BAD_INPUT = 2
AVALANCHE = 3
INCOMPLETE = 4
BUG = 70
INTERRUPTED = 130
CLOSED_PIPE = 141
