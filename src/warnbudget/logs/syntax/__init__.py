"""What the lines of compilers say."""
