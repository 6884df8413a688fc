"""Finding the suppressions that no lane needs any more.

Start with all_lanes.py, which adds up the answers of one_lane.py. That compiles a lane without its
suppressions, in the rounds that search.py chooses, and compares the sites with those of baseline.py.
"""
