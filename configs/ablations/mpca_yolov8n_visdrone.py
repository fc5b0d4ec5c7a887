# Paper 1, table 3: multi-path coordinate attention after SPPF.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(attention=dict(type="MPCA")))
