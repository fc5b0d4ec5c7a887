# The baseline with MMYOLO's own augmentation code, in float32: the yardstick for our faster path.
_base_ = "../yolov8n_visdrone.py"

train_dataloader = dict(
    dataset=dict(
        pipeline=[dict(type="StockAugmentation", imgsz="${imgsz}")],
        closing_pipeline=[dict(type="StockAugmentation", imgsz="${imgsz}", mosaic=False)],
    )
)
optim_wrapper = dict(precision="float32")
