"""Boards of cells, for the built-in families and for a designer's own game.

board     shapes: names, neighbours, edges, symmetries, coordinates
text      a board's contents as one line of text, and as a picture
patterns  numbering local patterns so that mirror images share a feature
kernels   what compiled code asks of a board: groups, patterns, mirror images
padded    a layout with a rim, for passes over the whole board
stones    the part of a family that all games of placed stones share
"""
