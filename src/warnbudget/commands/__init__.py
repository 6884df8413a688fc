"""One module for each command. These functions are also the Python interface."""
