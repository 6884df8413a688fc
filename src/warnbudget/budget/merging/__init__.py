"""Merging two branches' versions of a budget file."""
