# The long recipe with strong augmentation, against learning few images by heart. See docs/weights.md.
_base_ = "uav_mmyolo::aerial_yolo_n_long_visdrone.py"

train_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="ObjectCrop", imgsz="${imgsz}", on_object=0.8, zoom=(0.55, 1.5)),
            dict(type="TiltCrop"),
            dict(type="ShuffleChannels"),
            dict(type="JitterHSV"),
            dict(type="RareEffects", probability=0.04),
            dict(type="FlipHorizontally"),
        ]
    )
)
optim_wrapper = dict(optimizer=dict(lr=0.018, adamw_lr=0.005, weight_decay=0.05))
default_hooks = dict(param_scheduler=dict(flat_share=0.1))
