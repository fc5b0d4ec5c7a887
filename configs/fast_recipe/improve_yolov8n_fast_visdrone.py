# Paper 2's model, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::improve_yolov8n_visdrone.py")

# DyHead normalises and pools over whole maps. It fails on frames unless its crops resemble them.
imgsz = 640
median_object_range = None
batch_size = 6
train_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="ObjectCrop", imgsz="${imgsz}", min_size=320),
            dict(type="JitterHSV", saturation=0.5, value=0.35),
            dict(type="FlipHorizontally"),
        ]
    )
)
optim_wrapper = dict(nominal_batch_size=6)
