"""What a study finds out besides the results of its games. The answers are kept as notes."""
