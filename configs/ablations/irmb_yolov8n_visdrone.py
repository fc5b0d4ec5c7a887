# Paper 1, table 4: iRMB in place of the neck's bottlenecks.
_base_ = "../yolov8n_visdrone.py"

model = dict(neck=dict(block=dict(type="IRMB")))
