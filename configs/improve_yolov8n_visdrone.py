# Paper 2: Ran and Liu, Modern Electronics Technique 2025(7), 48-56.
_base_ = "yolov8n_visdrone.py"

model = dict(
    backbone=dict(
        last_block=dict(
            type="C2fBottleneck",
            conv1=dict(type="DeformableConvNormAct"),
            conv2=dict(type="DeformableConvNormAct"),
        ),
        pooling=dict(type="SPPFLSKA"),
    ),
    bbox_head=dict(
        head_module=dict(type="DyHeadTowers"),
        loss_bbox=dict(_delete_=True, type="WIoULoss", version=3, loss_weight=7.5),
    ),
)
