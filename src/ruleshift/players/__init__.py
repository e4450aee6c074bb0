"""Players, and the PLAYER text that names them: KIND[:TARGET][,option=value...].

random
model[:FILE or FOLDER]   nodes=800, ms=..., search=tree|alphabeta
"""

from ruleshift.players.player import Player, Thought
from ruleshift.players.text import player

__all__ = ["Player", "Thought", "player"]
