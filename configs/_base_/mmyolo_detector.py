_base_ = "upstream_detector.py"

model = dict(
    _scope_="mmyolo",
    use_syncbn=False,
    bbox_head=dict(head_module=dict(num_classes="${len(classes)}")),
    test_cfg=dict(max_per_img=1000),
)
