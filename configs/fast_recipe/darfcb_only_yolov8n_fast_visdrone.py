# Paper 1's change C alone, DARFCB, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::ablations/darfcb_only_yolov8n_visdrone.py")
