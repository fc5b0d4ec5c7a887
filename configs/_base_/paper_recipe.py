# How both papers train: Ultralytics' defaults with SGD. See docs/training.md.
# "${name}" follows the top-level fact of that name, also in child configs and under --cfg-options.
imgsz = 640
max_epochs = 300
batch_size = 16  # Per rank.
ignore_regions = False  # The papers teach ignored regions and crowds as background.

_dataset = dict(type="DetectionDataset", data_root="${data_root}", classes="${classes}")
_colours_and_flip = [dict(type="RareEffects"), dict(type="JitterHSV"), dict(type="FlipHorizontally")]

train_dataloader = dict(
    batch_size="${batch_size}",
    num_workers="auto",
    sampler=dict(type="DefaultSampler", shuffle=True),
    batch_sampler=dict(type="SeededBatches"),
    collate_fn=dict(type="collate_training_batch"),
    dataset=dict(
        **_dataset,
        split="train",
        ignore_regions="${ignore_regions}",
        cache_gigabytes=8,
        pipeline=[dict(type="ScaledMosaic", imgsz="${imgsz}"), *_colours_and_flip],
        closing_pipeline=[dict(type="ScaledMosaic", imgsz="${imgsz}", tiles=1), *_colours_and_flip],
    ),
)
val_dataloader = dict(
    num_workers="auto",
    sampler=dict(type="DefaultSampler", shuffle=False),
    batch_sampler=dict(type="SameShapeBatches"),
    batch_size=8,
    dataset=dict(
        **_dataset,
        split="val",
        pipeline=[
            dict(type="LoadImageFromFile"),
            dict(type="FitAndPad", imgsz="${imgsz}"),
            dict(
                type="mmdet.PackDetInputs",
                meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor"),
            ),
        ],
    ),
)
test_dataloader = val_dataloader
val_evaluator = dict(type="ProtocolMetric")
test_evaluator = val_evaluator

train_cfg = dict(
    type="ResumableTrainLoop", max_epochs="${max_epochs}", minutes=None, closing_epochs=10, val_interval=1
)
val_cfg = dict(type="AnyModelValLoop")
test_cfg = dict(type="TestLoop")

optim_wrapper = dict(
    type="SummingOptimWrapper",
    constructor="DecayWeightsOnly",
    optimizer=dict(type="SGD", lr=0.01, momentum=0.937, weight_decay=0.0005, nesterov=True),
    nominal_batch_size=64,
    max_grad_norm=10.0,
    precision="auto",
)
default_hooks = dict(
    param_scheduler=dict(type="WarmupLinearSchedule", warmup_epochs=3, final_factor=0.01),
    logger=dict(type="ProgressHook"),
    checkpoint=None,  # The loop writes last.pth and best.pth.
    runtime_info=None,  # It waits for the GPU at every step.
    timer=None,
    sampler_seed=None,
)

del _dataset, _colours_and_flip
