# YOLOv8n, the baseline of both papers.
_base_ = ["_base_/visdrone.py", "_base_/paper_recipe.py", "_base_/runtime.py"]

widen_factor = 0.25  # 0.5 gives YOLOv8s.
deepen_factor = 0.33

model = dict(
    _scope_="mmyolo",
    type="UAVDetector",
    num_classes="${len(classes)}",
    widen_factor="${widen_factor}",
    deepen_factor="${deepen_factor}",
    data_preprocessor=dict(type="FramePreprocessor"),
    backbone=dict(type="C2fBackbone"),
    neck=dict(type="C2fNeck"),
    bbox_head=dict(
        type="SparseYOLOv8Head",
        head_module=dict(type="YOLOv8Towers"),
        loss_bbox=dict(
            type="IoULoss",
            iou_mode="ciou",
            bbox_format="xyxy",
            reduction="none",
            return_iou=False,
            loss_weight=7.5,
        ),
    ),
    train_cfg=dict(assigner=dict(type="SparseTaskAlignedAssigner", topk=10, alpha=0.5, beta=6.0)),
    # VisDrone images hold up to 902 objects.
    test_cfg=dict(
        score_thr=0.001, nms=dict(type="nms", iou_threshold=0.7), max_per_img=1000, multi_label=True
    ),
)
