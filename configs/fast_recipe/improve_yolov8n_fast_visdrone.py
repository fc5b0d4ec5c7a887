# Paper 2's model, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::improve_yolov8n_visdrone.py")

# DyHead normalises and pools over whole maps. It fails on frames unless its crops resemble them.
imgsz = 640
median_object_range = None
batch_size = 6
_base_.train_dataloader.dataset.pipeline[0].update(min_size=320)
optim_wrapper = dict(nominal_batch_size=6)
