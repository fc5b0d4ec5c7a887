#!/usr/bin/env bash
# Score on several GPUs, or CPU ranks. Several machines: set NNODES, NODE_RANK, MASTER_ADDR and PORT.
usage="usage: $0 CONFIG CHECKPOINT RANKS [options of test]"
exec bash "$(dirname "$0")/torchrun.sh" "${3:?$usage}" "$(dirname "$0")/test.py" "$1" "$2" "${@:4}"
