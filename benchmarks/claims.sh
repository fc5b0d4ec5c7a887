#!/usr/bin/env bash
# The papers' modules against the baseline, on our recipe and in equal steps: claims.sh DATA [ablate's options]
set -euo pipefail
# Crops of half a frame, as the modules that pool over a whole map need. See docs/claims.md.
terms=(--data "$1" --protocol yolo --epochs 3 --imgsz 640 --batch-size 6 "${@:2}"
    --cfg-options train_dataloader.dataset.pipeline.0.min_size=320 optim_wrapper.nominal_batch_size=6)
uav-mmyolo ablate {improve,darfcb,fasternet,triplet,darfcb_only}_yolov8n_fast_visdrone \
    --work-dir work_dirs/claims/papers "${terms[@]}"
uav-mmyolo ablate yolov8n_fast_visdrone --seeds 0 1 2 --work-dir work_dirs/claims/baseline "${terms[@]}"
