"""Registered pipeline steps, on the keys of MMDetection's result dicts."""
