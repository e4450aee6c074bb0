"""Players, and the PLAYER text that names them: KIND[:TARGET][,option=value...].

random
model[:FILE or FOLDER]   nodes=800, ms=..., search=tree|alphabeta
montecarlo, uct          nodes=800, ms=...
alphabeta                depth=..., nodes=200000, ms=...
uci:PROGRAM              nodes=..., ms=100, depth=..., timeout=..., the engine's own options
gtp:PROGRAM              ms=..., timeout=..., the engine's own commands
"""

from ruleshift.players.player import EngineError, Player, Thought
from ruleshift.players.text import player

__all__ = ["EngineError", "Player", "Thought", "player"]
