"""A module for each syntax that suppressions are written in."""
