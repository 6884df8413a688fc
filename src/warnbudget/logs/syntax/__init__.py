"""Parsing the lines that compilers print."""
