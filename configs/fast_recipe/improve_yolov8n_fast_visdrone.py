# Paper 2's model, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::improve_yolov8n_visdrone.py")
