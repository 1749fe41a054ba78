"""Results as terminal text, JSON, plots and HTML pages."""
