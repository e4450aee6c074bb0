"""Who plays a study's games: its models, their search, and how they vary their play."""
