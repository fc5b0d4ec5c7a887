# Paper 1, table 2, A+C.
_base_ = "../yolov8n_visdrone.py"

model = dict(
    backbone=dict(type="FasterNet"),
    neck=dict(block=dict(type="C2fBottleneck", conv2=dict(type="DARFCB"))),
)
