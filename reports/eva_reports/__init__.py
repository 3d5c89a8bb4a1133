"""Pages and figures, drawn from finished tables."""
