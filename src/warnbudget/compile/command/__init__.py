"""Compile commands: the database, the table of options, and what the driver says it will do."""
