# Paper 1, table 2, A: the FasterNet-T0 backbone.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(type="FasterNet"))
