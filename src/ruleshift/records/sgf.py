"""SGF for Go and Hex."""

from ruleshift.records.sgf_reader import parse
from ruleshift.records.sgf_syntax import ENCODING, split
from ruleshift.records.sgf_writer import spell

__all__ = ["ENCODING", "parse", "spell", "split"]
