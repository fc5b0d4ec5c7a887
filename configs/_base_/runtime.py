custom_imports = dict(imports=["uav_mmyolo.registry"])
default_scope = "mmyolo"
runner_type = "UAVRunner"

randomness = dict(seed=0)
env_cfg = dict(
    cudnn_benchmark=True,
    mp_cfg=dict(mp_start_method="fork", opencv_num_threads=0),
    dist_cfg=dict(backend="nccl"),  # Without a GPU it becomes gloo.
)
visualizer = dict(type="mmdet.DetLocalVisualizer")
log_level = "INFO"
load_from = None
resume = False
