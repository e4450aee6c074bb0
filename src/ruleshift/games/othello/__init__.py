"""Othello, on any board with even sides."""
