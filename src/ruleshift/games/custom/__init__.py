"""A designer's own game: one Python file, compiled with guards and given the rest for free."""
