_base_ = "../_base_/mmdet_detector.py"

model = dict(
    _borrow_="mmdet::ssd/ssd512_coco.py",
    # SSD512 ends in a 4x4 convolution that needs a large input. A strided 3x3 takes any size.
    neck=dict(level_strides=(2, 2, 2, 2, 2), last_kernel_size=3),
    bbox_head=dict(num_classes="${len(classes)}"),
    test_cfg=dict(score_thr=0.001, nms_pre=3000, max_per_img=1000),
)
optim_wrapper = dict(optimizer=dict(lr=0.002), nominal_batch_size=64, mean_loss_images=64)
