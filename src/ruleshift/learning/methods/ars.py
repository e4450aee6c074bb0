"""`--method ars`: augmented random search, for a board game or a Gymnasium task."""

from ruleshift.learning.random_search.settings import ArsOptions as Options
from ruleshift.learning.random_search.training import train

__all__ = ["Options", "train"]
