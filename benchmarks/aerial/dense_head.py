_base_ = "uav_mmyolo::aerial_yolo_n_visdrone.py"

model = dict(
    backbone=dict(with_stem=False),
    neck=dict(untouched=0),
    bbox_head=dict(
        type="CentreSizeHead", head_module=dict(type="JointTowers"), strides=(8, 16), cls_weight=1.0
    ),
)
