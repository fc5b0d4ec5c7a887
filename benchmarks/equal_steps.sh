#!/usr/bin/env bash
# Does the fast path learn as well as MMYOLO's own augmentation in float32, over the same steps?
# AdamW and small batches, because the papers' recipe has barely started after four epochs.
data=${1:?usage: $0 VISDRONE_FOLDER [CONFIG...]}
configs=("${@:2}")
((${#configs[@]})) || configs=(yolov8n_visdrone yolov8n_stock_pipeline_visdrone)
exec uav-mmyolo ablate "${configs[@]}" --data "$data" --work-dir work_dirs/equal_steps \
    --seeds ${SEEDS:-0 1 2} --epochs 4 --imgsz 448 --batch-size 4 --cfg-options \
    optim_wrapper.nominal_batch_size=4 optim_wrapper.optimizer._delete_=True optim_wrapper.optimizer.type=AdamW \
    optim_wrapper.optimizer.lr=0.003 optim_wrapper.optimizer.weight_decay=0.01 \
    default_hooks.param_scheduler.warmup_bias_lr=None train_cfg.val_interval=4
