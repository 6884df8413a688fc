"""Edits held in memory: one change, a draft of many, and the draft as a patch."""
