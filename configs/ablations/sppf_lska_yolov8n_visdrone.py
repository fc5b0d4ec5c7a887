# Paper 2, SPPF-LSKA alone.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(pooling=dict(type="SPPFLSKA")))
