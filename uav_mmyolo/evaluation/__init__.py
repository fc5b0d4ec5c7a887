"""Scoring protocols, as plain functions on arrays."""
