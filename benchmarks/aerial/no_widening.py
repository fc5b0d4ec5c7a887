_base_ = "dense_head.py"

model = dict(train_cfg=dict(assigner=dict(min_side=0)))
