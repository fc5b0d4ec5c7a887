_base_ = "dense_head.py"

model = dict(
    bbox_head=dict(
        type="SparseYOLOv8Head",
        head_module=dict(type="YOLOv8Towers"),
        cls_weight=0.5,
        loss_bbox=dict(loss_weight=7.5),
    )
)
