# Paper 2, C2f-DCNv2 alone: deformable convolutions in the backbone's last C2f.
_base_ = "../yolov8n_visdrone.py"

model = dict(
    backbone=dict(
        last_block=dict(
            type="C2fBottleneck",
            conv1=dict(type="DeformableConvNormAct"),
            conv2=dict(type="DeformableConvNormAct"),
        )
    )
)
