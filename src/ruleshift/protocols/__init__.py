"""The engine protocols: UCI for the chess family, GTP for Go and Hex.

They call only the public API, as `ruleshift.name`, which imports on first use. So a handshake
is answered before Numba is even loaded.
"""
