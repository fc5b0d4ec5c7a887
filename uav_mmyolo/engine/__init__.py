"""Training runs: set-up, optimiser, schedule and hooks."""
