# Paper 1, table 2, B, and table 3: Triplet attention after SPPF.
_base_ = "../yolov8n_visdrone.py"

model = dict(backbone=dict(attention=dict(type="TripletAttention")))
