"""Chess and its variants: one move generator, with the rules as tables.

settings -> variant -> tables        the keys, checked and resolved, then laid out for kernels
attacks, legality, generate, play    the generator; each mechanic is one named step
endings, hints, inputs, activity     results; help for search; the network's features
fen, notation, clerk, starts, words  positions and moves as text, starts, the rules in plain words
"""
