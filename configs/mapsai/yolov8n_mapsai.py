# Untried: we have no copy of Mapsai. Training replaces these nine stand-in names with the data's own.
_base_ = "../yolov8n_visdrone.py"

data_root = "data/mapsai"
classes = tuple(f"vehicle-{number}" for number in range(1, 10))
