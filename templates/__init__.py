"""Page templates, styles and message catalogs."""
