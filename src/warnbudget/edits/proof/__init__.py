"""Proving by trial compiles that edits do no harm, and finding the ones that do."""
