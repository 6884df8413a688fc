"""The result of `check`, arranged for the formats that show it."""
