# Paper 1's model, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::darfcb_yolov8n_visdrone.py")
