# Untried: we have no copy of Mapsai.
_base_ = "yolov8n_mapsai.py"

model = dict(_delete_=True, _borrow_="uav_mmyolo::improve_yolov8n_visdrone.py")
