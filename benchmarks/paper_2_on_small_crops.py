# Paper 2's model on the recipe as it stands, without the large crops that its DyHead needs.
_base_ = "uav_mmyolo::_base_/fast_recipe.py"

model = dict(_borrow_="uav_mmyolo::improve_yolov8n_visdrone.py")
