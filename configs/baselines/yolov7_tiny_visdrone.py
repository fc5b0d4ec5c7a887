_base_ = "../_base_/mmyolo_detector.py"

model = dict(_borrow_="mmyolo::yolov7/yolov7_tiny_syncbn_fast_8x16b-300e_coco.py")
