"""The records that everything else passes around, and the flag catalogue."""
