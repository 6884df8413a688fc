"""Editing the user's sources, and proving by trial compiles that an edit does no harm."""
