# The data. `--data FOLDER` replaces both facts.
data_root = "data/visdrone"
classes = (
    "pedestrian",
    "people",
    "bicycle",
    "car",
    "van",
    "truck",
    "tricycle",
    "awning-tricycle",
    "bus",
    "motor",
)
