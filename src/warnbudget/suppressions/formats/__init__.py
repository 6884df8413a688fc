"""A module for each format that suppressions are written in."""
