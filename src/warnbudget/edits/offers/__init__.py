"""Deciding which edit to try for a site."""
