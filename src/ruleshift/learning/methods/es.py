"""`--method es`: evolution strategies, for a board game or a Gymnasium task."""

from ruleshift.learning.random_search.settings import EsOptions as Options
from ruleshift.learning.random_search.training import train

__all__ = ["Options", "train"]
