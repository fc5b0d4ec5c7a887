"""Detectors and their registered parts."""
