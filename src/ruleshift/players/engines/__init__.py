"""Other programs as players, through UCI and GTP."""
