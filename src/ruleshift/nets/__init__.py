"""Evaluators, which give a search its values and priors, and the model file."""
