_base_ = "dense_head.py"

optim_wrapper = dict(optimizer=dict(_delete_=True, type="AdamW", lr=0.005, weight_decay=0.02))
