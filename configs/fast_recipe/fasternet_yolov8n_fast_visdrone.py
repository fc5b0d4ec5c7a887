# Paper 1's change A alone, FasterNet, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::ablations/fasternet_yolov8n_visdrone.py")
