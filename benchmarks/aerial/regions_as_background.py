_base_ = "dense_head.py"

ignore_regions = False
