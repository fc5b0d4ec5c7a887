_base_ = "../yolov8n_visdrone.py"

data_root = "data/widerperson"
classes = ("pedestrian", "rider", "partially-visible person")
