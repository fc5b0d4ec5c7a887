_base_ = "yolov6s_visdrone.py"

model = dict(_borrow_="mmyolo::yolov6/yolov6_m_syncbn_fast_8xb32-300e_coco.py")
