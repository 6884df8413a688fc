"""Finding the suppressions that no lane needs any more."""
