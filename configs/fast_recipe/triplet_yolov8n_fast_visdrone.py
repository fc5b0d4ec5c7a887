# Paper 1's change B alone, Triplet attention, on our recipe.
_base_ = "../_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::ablations/triplet_yolov8n_visdrone.py")
