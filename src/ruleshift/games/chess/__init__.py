"""Chess and its variants: one move generator, with the rules as tables.

settings -> variant -> tables        the keys, checked and resolved, then laid out for kernels
attacks, legality, generate, play    the generator; each mechanic is one named step
endings, hints, inputs               results; help for search; the network's features
fen, starts, san, words              notation, start positions, the rules in plain words
"""
