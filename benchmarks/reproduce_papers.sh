#!/usr/bin/env bash
# Both papers' VisDrone tables on their own recipe. Each GPU trains one model at a time.
set -uo pipefail
data=${1:?usage: GPUS=\"0 1\" $0 VISDRONE_FOLDER [options of ablate]}
read -ra gpus <<<"${GPUS:-0}"
configs=(
    {,darfcb_,improve_}yolov8n_visdrone
    "$(dirname "$0")"/../configs/ablations/*.py
    {ssd,faster_rcnn_r50,yolov5s,yolov6s,yolov7_tiny}_visdrone
)
ablate=(uav-mmyolo ablate --data "$data" --protocol yolo --work-dir work_dirs/papers "${@:2}" --)

trap 'kill $(jobs -p); wait; exit 130' INT TERM
for place in "${!gpus[@]}"; do
    share=()
    for ((index = place; index < ${#configs[@]}; index += ${#gpus[@]})); do share+=("${configs[index]}"); done
    CUDA_VISIBLE_DEVICES=${gpus[place]} "${ablate[@]}" "${share[@]}" >/dev/null &
done
wait
# This retries what failed, and joins the shares into one table.
CUDA_VISIBLE_DEVICES=${gpus[0]} exec "${ablate[@]}" "${configs[@]}"
