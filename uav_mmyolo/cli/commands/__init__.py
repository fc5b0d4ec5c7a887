"""One module per command.

Its docstring is the help. It defines `add_arguments(parser)` and `run(args) -> Outcome`, and imports
anything heavy inside `run`, so that `--help` answers at once.
"""
