"""Confusion matrices for testers."""
