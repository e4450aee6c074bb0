"""The search for the setting that comes closest to an aim, such as a fair game.

settings  the rule sets to choose from, and which can share a model
tally     what one setting's games came to
standing  the aims; which setting leads, which tie with it, which are out
race      games, spent on the close ones
state     what the folder keeps
rounds    training and racing in turn, and the confirmation
results   the answer, in figures and in words
"""
