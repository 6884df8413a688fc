"""Running compilers, on this machine or on a cluster."""
