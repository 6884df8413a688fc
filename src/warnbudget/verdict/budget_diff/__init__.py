"""Comparing two versions of a budget: how the new one allows more, and which numbers fell."""
