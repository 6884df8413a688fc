"""Changing the text of a budget file in place, so that its comments and layout stay."""
