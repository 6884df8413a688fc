"""Reading C and C++ source text: positions, tokens, directives and pragmas."""
