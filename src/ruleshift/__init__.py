"""Change a rule, see what it does to the game."""

import lazy_loader

# The public names are those of __init__.pyi. Each is imported on first use, so that `--help` loads
# neither Numba nor PyTorch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
