"""`suppress --in-place`: pragmas in the headers themselves, for users who do not get a library's options."""
