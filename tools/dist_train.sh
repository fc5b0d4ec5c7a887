#!/usr/bin/env bash
# Train on several GPUs, or CPU ranks. Several machines: set NNODES, NODE_RANK, MASTER_ADDR and PORT.
usage="usage: $0 CONFIG RANKS [options of train]"
exec bash "$(dirname "$0")/torchrun.sh" "${2:?$usage}" "$(dirname "$0")/train.py" "$1" "${@:3}"
