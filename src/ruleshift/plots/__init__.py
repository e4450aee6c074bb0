"""Charts: their geometry, and SVG files that stand alone."""
