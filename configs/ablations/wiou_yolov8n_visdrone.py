# Paper 2, WIoU v3 alone, in place of CIoU.
_base_ = "../yolov8n_visdrone.py"

model = dict(bbox_head=dict(loss_bbox=dict(_delete_=True, type="WIoULoss", version=3, loss_weight=7.5)))
