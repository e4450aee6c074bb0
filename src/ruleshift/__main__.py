"""`python -m ruleshift` is the `ruleshift` command."""

from ruleshift.cli import main

main()
