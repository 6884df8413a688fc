"""Moved to user_values.py."""

from warnbudget.budget.user_values import parse_date as parse_date
