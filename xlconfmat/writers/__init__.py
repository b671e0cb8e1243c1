"""One writer for each output format. None imports another."""
