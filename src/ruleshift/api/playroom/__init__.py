"""play: all that a board in a browser needs, for a caller that is not to be trusted with files.

Whoever makes a `Playroom` names its rules and run folders. After that, no argument of any method
is taken as a path, a program or PLAYER text.
"""

from ruleshift.api.playroom.room import Playroom

__all__ = ["Playroom"]
