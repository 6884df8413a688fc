"""The writers of casts, and what they share."""
