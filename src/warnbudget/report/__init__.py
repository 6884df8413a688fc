"""Turns a result into text.

`views/` choose what to say, and the other packages say it in one format each. Nothing here opens a user's
file or runs a program: what a report needs to know about the checkout, it asks the `Project`.
"""
