"""Running trained models on images and video."""
