"""Games: the contract in `hooks` and `family`, and one module or package for each family."""
