"""Recompiling a compilation database into a snapshot."""
