#!/usr/bin/env bash
# On a machine with a GPU: its tests, then training beside Ultralytics.
set -euo pipefail
data=$(realpath "${1:?usage: $0 VISDRONE_FOLDER}")
cd "$(dirname "$0")/.."
source tools/python.sh

"$PYTHON" -c "import sys, torch; sys.exit(0 if torch.cuda.is_available() else 'PyTorch finds no GPU.')"
"$PYTHON" -m pytest tests/test_gpu.py
"$PYTHON" benchmarks/training.py --data "$data" --batches 24 \
    --only ours ours-float32 ultralytics ultralytics-speed-options paper-1 paper-2
