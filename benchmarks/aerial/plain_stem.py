_base_ = "uav_mmyolo::aerial_yolo_n_visdrone.py"

model = dict(backbone=dict(whitened=False))
