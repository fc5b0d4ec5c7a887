_base_ = "upstream_detector.py"

model = dict(
    _scope_="mmdet",
    data_preprocessor=dict(mean=(123.675, 116.28, 103.53), std=(58.395, 57.12, 57.375), as_data_samples=True),
    backbone=dict(init_cfg=None),  # From scratch like the others, so nothing is downloaded.
)
optim_wrapper = dict(
    optimizer=dict(momentum=0.9),
    nominal_batch_size=16,
    mean_loss_images=16,
    loss_counts_ranks=False,
    max_grad_norm=35.0,
)
default_hooks = dict(param_scheduler=dict(warmup_bias_lr=None))
