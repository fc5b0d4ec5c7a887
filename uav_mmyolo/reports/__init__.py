"""Plots, tables and annotated pictures."""
