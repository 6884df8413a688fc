"""Reading the lines of build tools: the units, the directories, and whether the log is complete."""
