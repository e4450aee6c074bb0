"""variants.ini, the format of Fairy-Stockfish, translated to the chess family's keys.

    syntax -> definition -> translation -> file
    lines     one section's keys laid over its parent's    our keys    sections and their parents

A section that this cannot play exactly as that program would is refused.
"""

from ruleshift.rules.ini.file import IniFile

__all__ = ["IniFile"]
