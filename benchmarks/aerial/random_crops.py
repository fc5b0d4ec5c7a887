_base_ = "dense_head.py"

train_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="ObjectCrop", imgsz="${imgsz}", on_object=0),
            dict(type="JitterHSV", saturation=0.5, value=0.35),
            dict(type="FlipHorizontally"),
        ]
    )
)
