"""Edits that warnbudget writes itself, for warnings that have no fix-it."""
