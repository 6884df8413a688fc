"""Compiling a baseline and a variant of it on every lane, and saying what differs."""
