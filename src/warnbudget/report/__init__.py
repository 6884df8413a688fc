"""Finished results as text, a module a format."""
