"""Suppressions: planned, rendered, proved and retired."""
