"""Game records, and the files that hold them: PGN, SGF and JSON Lines."""

from ruleshift.records.record import Record
from ruleshift.records.storage import BrokenGame, check_format, read_games, suffix_for, write_games

__all__ = ["BrokenGame", "Record", "check_format", "read_games", "suffix_for", "write_games"]
