"""The screen of `check`."""
