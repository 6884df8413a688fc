"""Turning the text of a budget file into values, and saying where each mistake is."""
