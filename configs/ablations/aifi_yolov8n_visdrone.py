# Paper 1, table 3: a transformer encoder layer in place of SPPF.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(pooling=dict(type="AIFI")))
