_base_ = "../_base_/mmdet_detector.py"

model = dict(
    _borrow_="mmdet::yolo/yolov3_d53_8xb8-ms-608-273e_coco.py",
    backbone=dict(norm_eval=False),
    bbox_head=dict(num_classes="${len(classes)}"),
    test_cfg=dict(score_thr=0.001, nms_pre=3000, max_per_img=1000),
)
# Its losses are sums. Upstream's rate is for their mean over eight ranks.
optim_wrapper = dict(
    optimizer=dict(lr=0.001 / 8), nominal_batch_size=64, mean_loss_images=None, max_grad_norm=35.0 * 8
)
