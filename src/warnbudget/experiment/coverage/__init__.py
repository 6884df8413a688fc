"""What a comparison of generated code did not look at."""
