"""From a file or a pipe to the few lines that can matter."""
