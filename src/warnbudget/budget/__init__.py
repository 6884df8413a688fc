"""The budget file: its model, and reading, creating and editing it."""
