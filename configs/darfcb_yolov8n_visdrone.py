# Paper 1: Xu, Zeng, An and Li, Opto-Electronic Engineering 53(1), 250204, 2026.
_base_ = "yolov8n_visdrone.py"

model = dict(
    backbone=dict(type="FasterNet", attention=dict(type="TripletAttention")),
    neck=dict(block=dict(type="C2fBottleneck", conv2=dict(type="DARFCB"))),
)
