# Paper 2, the dynamic head alone.
_base_ = "../yolov8n_visdrone.py"

model = dict(bbox_head=dict(head_module=dict(type="DyHeadTowers")))
