"""Random search: one optimiser for any objective, with the update rule of ARS or of ES."""
