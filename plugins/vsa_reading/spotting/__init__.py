"""Finds and names the symbols on a sheet, each from what lies near it."""
