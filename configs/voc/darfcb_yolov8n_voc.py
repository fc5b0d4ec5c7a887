_base_ = "yolov8n_voc.py"

model = dict(_delete_=True, _borrow_="uav_mmyolo::darfcb_yolov8n_visdrone.py")
