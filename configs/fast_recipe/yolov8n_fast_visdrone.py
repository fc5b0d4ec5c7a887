# YOLOv8n, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::yolov8n_visdrone.py")
