# Our recipe. To train another model of ours with it, change `_borrow_`. See docs/aerial.md.
_base_ = ["visdrone.py", "paper_recipe.py", "runtime.py"]

imgsz = 1216
median_object_range = (14, 40)  # In pixels. Training moves imgsz until the data is within it.
max_epochs = 100
batch_size = "auto"  # Crops per rank: 16 on a CPU, up to 128 on a GPU, fewer if they are large.
ignore_regions = True
widen_factor = 0.25
deepen_factor = 0.33

model = dict(
    _borrow_="uav_mmyolo::yolov8n_visdrone.py",
    train_cfg=dict(assigner=dict(topk=7, min_side=10)),
    test_cfg=dict(nms=dict(iou_threshold=0.5)),
)
train_dataloader = dict(
    dataset=dict(
        cache_gigabytes=32,
        pipeline=[
            dict(type="ObjectCrop", imgsz="${imgsz}"),
            dict(type="JitterHSV", saturation=0.5, value=0.35),
            dict(type="FlipHorizontally"),
        ],
        closing_pipeline=None,
    )
)
val_dataloader = dict(batch_size=2)
test_dataloader = val_dataloader
train_cfg = dict(val_interval=5)
optim_wrapper = dict(
    optimizer=dict(
        _delete_=True, type="MuonWithAdamW", lr=0.03, adamw_lr=0.01, momentum=0.9, weight_decay=0.02
    ),
    nominal_batch_size=16,
    max_grad_norm=1000.0,
)
default_hooks = dict(
    param_scheduler=dict(
        warmup_epochs=0.1, warmup_bias_lr=None, warmup_momentum=0.85, flat_share=0.3, final_factor=0.0
    )
)
