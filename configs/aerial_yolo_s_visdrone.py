# Aerial-YOLO-s: twice as wide as n.
_base_ = "aerial_yolo_n_visdrone.py"

widen_factor = 0.5
