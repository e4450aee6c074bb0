"""Hex, on a rhombus of any size."""
