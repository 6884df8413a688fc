"""Comparing two snapshots. Pure: no clock, file or environment."""
