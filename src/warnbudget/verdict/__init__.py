"""Judging a snapshot against a budget. Pure: no clock, file or environment."""
