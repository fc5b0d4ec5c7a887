# Aerial-YOLO-n, our own detector. See docs/aerial.md.
_base_ = "_base_/fast_recipe.py"

imgsz = 1536

model = dict(
    backbone=dict(type="AerialBackbone"),
    neck=dict(type="TopDownNeck"),
    bbox_head=dict(
        type="CentreSizeHead",
        head_module=dict(type="JointTowers"),
        strides=(8, 16),
        cls_weight=1.0,
        loss_bbox=dict(loss_weight=3.0),
    ),
)
