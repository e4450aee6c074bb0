"""A sketch is a game as the prover sees it: only what decides the value, in few words.

contract   what the prover asks of a sketch
choice     which sketch a game gets
plain      any game, through its referee
go         what the plain sketch may assume of Go
bitboards  what the rest share: a board that fits in one word
windows    lines of stones, for the next two
gravity    Connect Four
rows       m,n,k games
hex        Hex
othello    Othello
"""
