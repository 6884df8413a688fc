"""The code that a unit compiles to, in a form that can be compared."""
