"""The project's suppressions: the generated files, and what they hide from a count."""
