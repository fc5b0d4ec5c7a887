#!/usr/bin/env bash
# What each part of Aerial-YOLO is worth: five minutes on one core each, scored on held-out train sequences.
set -euo pipefail
data=${1:?usage: $0 VISDRONE_FOLDER}
here=$(dirname "$0") folder=work_dirs/aerial_ablation
[[ -d $folder/data ]] || python "$here/hold_out.py" "$data" "$folder/data"
OMP_NUM_THREADS=1 exec uav-mmyolo ablate aerial_yolo_n_visdrone "$here"/aerial/*.py \
    --data "$folder/data" --minutes 5 --protocol coco --work-dir "$folder/runs"
