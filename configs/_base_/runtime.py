custom_imports = dict(imports=["uav_mmyolo.registry"])
default_scope = "mmyolo"
runner_type = "UAVRunner"

channels_last = True
source_long_side = None  # Training sets it from the data. It decides when to tile a photo.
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
