# Paper 1, table 3: channel prior convolutional attention after SPPF.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(attention=dict(type="CPCA")))
