"""The ways to learn a game. Each is a module with `Options` and `train(order, options)`.

A method imports PyTorch only inside `order.clock.starting_up()`, and only if it needs it.
"""

METHODS = ("alphazero", "lms", "q")
