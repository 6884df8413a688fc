"""Moved to user_values.py."""

from warnbudget.budget.user_values import config_name as config_name
