_base_ = "../_base_/mmyolo_detector.py"

model = dict(_borrow_="mmyolo::yolox/yolox_s_fast_8xb8-300e_coco.py")
optim_wrapper = dict(
    optimizer=dict(momentum=0.9), mean_loss_images=64, loss_counts_ranks=False, max_grad_norm=35.0
)
default_hooks = dict(param_scheduler=dict(warmup_bias_lr=None))
