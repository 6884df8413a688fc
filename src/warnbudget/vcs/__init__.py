"""The one package that starts git."""
