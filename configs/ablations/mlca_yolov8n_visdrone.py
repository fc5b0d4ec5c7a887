# Paper 1, table 4: mixed local channel attention in the neck's bottlenecks.
_base_ = "../yolov8n_visdrone.py"

model = dict(neck=dict(block=dict(type="C2fBottleneck", attention=dict(type="MLCA"))))
