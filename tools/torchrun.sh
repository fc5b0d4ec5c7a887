#!/usr/bin/env bash
# torchrun.sh RANKS SCRIPT [arguments]: torchrun, told where to meet by OpenMMLab's usual variables.
source "$(dirname "$0")/python.sh"
if [[ ${NNODES:-1} == 1 && -z ${PORT:-} ]]; then
    meeting=(--rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1) # Any free port.
else
    meeting=(--node-rank="${NODE_RANK:-0}" --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}")
fi
exec "$PYTHON" -m torch.distributed.run --nnodes="${NNODES:-1}" --nproc-per-node="$1" "${meeting[@]}" \
    "${@:2}" --launcher pytorch
