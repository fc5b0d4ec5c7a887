_base_ = "uav_mmyolo::aerial_yolo_n_visdrone.py"

optim_wrapper = dict(optimizer=dict(_delete_=True, type="AdamW", lr=0.005, weight_decay=0.02))
