_base_ = "../_base_/mmdet_detector.py"

model = dict(
    _borrow_="mmdet::_base_/models/retinanet_r50_fpn.py",
    backbone=dict(frozen_stages=-1, norm_eval=False),  # Freezing suits only a pretrained backbone.
    bbox_head=dict(num_classes="${len(classes)}"),
    test_cfg=dict(score_thr=0.001, nms_pre=3000, max_per_img=1000),
)
optim_wrapper = dict(optimizer=dict(weight_decay=0.0001))
