_base_ = "../_base_/mmyolo_detector.py"

model = dict(_borrow_="mmyolo::yolov5/yolov5_s-v61_syncbn_fast_8xb16-300e_coco.py")
