_base_ = "dense_head.py"

model = dict(backbone=dict(whitened=False))
