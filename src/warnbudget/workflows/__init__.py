"""Whole jobs as functions, shared by the command line and the Python interface."""
