"""The searches. They know a game only through the referee, and a network through hooks."""
