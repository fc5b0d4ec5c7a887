_base_ = "../_base_/mmyolo_detector.py"

model = dict(
    _borrow_="mmyolo::yolov6/yolov6_s_syncbn_fast_8xb32-400e_coco.py",
    train_cfg=dict(
        initial_assigner=dict(num_classes="${len(classes)}"), assigner=dict(num_classes="${len(classes)}")
    ),
)
optim_wrapper = dict(mean_loss_images=32)  # Upstream's batch per rank.
