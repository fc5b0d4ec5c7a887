_base_ = "../_base_/mmdet_detector.py"

model = dict(
    _borrow_="mmdet::_base_/models/faster-rcnn_r50_fpn.py",
    backbone=dict(frozen_stages=-1, norm_eval=False),  # Freezing suits only a pretrained backbone.
    roi_head=dict(bbox_head=dict(num_classes="${len(classes)}")),
    test_cfg=dict(rcnn=dict(score_thr=0.001, max_per_img=1000)),
)
optim_wrapper = dict(optimizer=dict(lr=0.02, weight_decay=0.0001))
