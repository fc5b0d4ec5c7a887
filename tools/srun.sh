#!/usr/bin/env bash
# srun.sh PARTITION JOB_NAME SCRIPT [arguments]: one Slurm task per GPU.
source "$(dirname "$0")/python.sh"
ranks=${GPUS:-8}
per_node=${GPUS_PER_NODE:-$((ranks < 8 ? ranks : 8))}
read -ra more <<<"${SRUN_ARGS:-}"
exec srun --partition="$1" --job-name="$2" --ntasks="$ranks" --ntasks-per-node="$per_node" \
    --gres="gpu:$per_node" --cpus-per-task="${CPUS_PER_TASK:-5}" --kill-on-bad-exit=1 "${more[@]}" \
    "$PYTHON" -u "${@:3}" --launcher slurm
