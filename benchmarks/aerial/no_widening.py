_base_ = "uav_mmyolo::aerial_yolo_n_visdrone.py"

model = dict(train_cfg=dict(assigner=dict(min_side=0)))
