# Paper 1, table 4: MMYOLO's CBAM in the neck's bottlenecks.
_base_ = "../yolov8n_visdrone.py"

model = dict(neck=dict(block=dict(type="C2fBottleneck", attention=dict(type="CBAM"))))
