"""From warnings to sites, each counted once."""
