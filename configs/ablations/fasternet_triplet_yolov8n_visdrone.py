# Paper 1, table 2, A+B.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(type="FasterNet", attention=dict(type="TripletAttention")))
