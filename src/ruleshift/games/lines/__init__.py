"""Games won by making a line: Connect Four, and the m,n,k games such as gomoku."""
