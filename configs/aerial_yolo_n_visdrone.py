# Aerial-YOLO-n, our own detector. See docs/aerial.md.
_base_ = "_base_/fast_recipe.py"

imgsz = 1536

model = dict(
    backbone=dict(type="AerialBackbone", with_stem=True),
    neck=dict(type="TopDownNeck", untouched=1),
    bbox_head=dict(
        type="SecondLookHead",
        head_module=dict(type="SecondLookLayers"),
        loss_bbox=dict(loss_weight=3.0),
    ),
)
