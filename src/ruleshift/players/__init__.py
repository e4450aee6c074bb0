"""Players, and the PLAYER text that names them: KIND[:TARGET][,option=value...].

random
model[:FILE or FOLDER]   nodes=800, ms=..., search=tree|alphabeta
montecarlo, uct          nodes=800, ms=...
alphabeta                depth=..., nodes=200000, ms=...
"""

from ruleshift.players.player import Player, Thought
from ruleshift.players.text import player

__all__ = ["Player", "Thought", "player"]
