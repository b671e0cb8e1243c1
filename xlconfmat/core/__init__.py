"""Counting and statistics. No input, no output and no wording."""
