"""Choosing, writing, verifying and pruning suppressions.

propose.py chooses the budget's entries, plan.py puts them in order, formats/ writes them, and verify.py
compiles with the result. in_place/ writes pragmas into headers, and prune/ finds what can go.
"""
