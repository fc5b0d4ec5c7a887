"""Data sets: readers, the record type they fill, and the training pipeline."""
