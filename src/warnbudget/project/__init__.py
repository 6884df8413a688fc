"""The project that a command works on: its root, its budget, its lanes and its generated files."""
