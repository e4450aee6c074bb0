"""A balance study: its plan, the games it plays, and what it concludes from them."""
