# Paper 1, table 2, B+C.
_base_ = "../yolov8n_visdrone.py"

model = dict(
    backbone=dict(attention=dict(type="TripletAttention")),
    neck=dict(block=dict(type="C2fBottleneck", conv2=dict(type="DARFCB"))),
)
