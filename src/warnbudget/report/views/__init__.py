"""What to say about a result, whatever the format."""
