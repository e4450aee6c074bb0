"""The ways to learn a game. Each is a module with `Options` and `train(order, options)`.

A method imports PyTorch only inside `order.clock.starting_up()`, and only if it needs it.
"""

METHODS = ("alphazero", "alphago", "lms", "q", "ars", "es")
TASK_METHODS = ("ars", "es")
"""Those that learn Gymnasium tasks too. The first of each list is the default."""
