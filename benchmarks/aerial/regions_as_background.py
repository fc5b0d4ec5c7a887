_base_ = "uav_mmyolo::aerial_yolo_n_visdrone.py"

ignore_regions = False
