"""The ways to learn a game. Each is a module with `Options` and `train(order, options)`.

One that learns Gymnasium tasks too has `train_on_task(task, terms, options)`.
A method imports PyTorch only inside `order.clock.starting_up()`, and only if it needs it.
"""

METHODS = ("alphazero", "alphago", "lms", "q", "ars", "es")
