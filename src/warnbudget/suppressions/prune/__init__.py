"""Finding the suppressions that no longer hide anything: options, budget entries and pragmas."""
