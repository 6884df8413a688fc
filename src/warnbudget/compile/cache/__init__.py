"""Results of earlier compiles, and how to tell whether one is still valid."""
