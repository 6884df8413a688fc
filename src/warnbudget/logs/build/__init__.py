"""What the lines of build tools say: the units, the directories, and whether the build is whole."""
