# Paper 1, table 4: RFAConv in the neck's bottlenecks.
_base_ = "../yolov8n_visdrone.py"

model = dict(neck=dict(block=dict(type="C2fBottleneck", conv2=dict(type="RFAConv"))))
