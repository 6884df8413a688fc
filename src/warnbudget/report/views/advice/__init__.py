"""Which commands to suggest next.

Every command must work when it is pasted, and must leave the other lanes as they are.
"""
