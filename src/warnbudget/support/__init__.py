"""Files, paths, patterns, words and errors, which every other package shares."""
