"""The add-in for Excel on Windows: building it, installing it, and what its ribbon does."""
