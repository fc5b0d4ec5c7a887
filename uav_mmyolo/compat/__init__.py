"""All that adapts OpenMMLab to today's PyTorch. Nothing outside this package patches anything."""

from uav_mmyolo.compat.import_hooks import after_import

# Upstream module -> the function here that adapts it.
_ADAPTERS = {
    "mmcv.utils.ext_loader": "mmcv_ops:install_stand_in",
    "mmdet.models.roi_heads.roi_extractors.base_roi_extractor": "mmcv_ops:use_torchvision_roi_align",
    "mmyolo.models.layers.yolo_bricks": "detectors:subsample_before_pointwise",
    "mmdet.models.dense_heads.ssd_head": "detectors:let_ssd_predict",
    "mmengine.utils.package_utils": "packages:drop_pkg_resources",
    "mmengine.config.config": "configs:adapt_config_module",
    "mmengine.dist.utils": "distributed:allow_cpu_ranks",
    "mmengine.model.wrappers.distributed": "distributed:allow_cpu_replicas",
    "mmengine.optim.optimizer.amp_optimizer_wrapper": "precision:allow_cpu_amp",
    "mmengine.runner.checkpoint": "torch_files:load_checkpoints_safely",
    "mmengine.infer.infer": "inferencer:never_execute_checkpoint_configs",
    "timm.optim.muon": "muon:orthogonalise_in_native_precision",
}


def arm() -> None:
    """Adapt each upstream module now if it is loaded, and otherwise as soon as it is."""
    after_import({module: f"{__name__}.{adapter}" for module, adapter in _ADAPTERS.items()})
