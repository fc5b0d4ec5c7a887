#!/usr/bin/env bash
# Install into .venv, then run the demo or the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
demo) extras="" run=(-m uav_mmyolo demo) ;;
test) extras="[test,lint]" run=(-m pytest) ;;
*) echo "usage: $0 demo|test [options]" >&2 && exit 2 ;;
esac

[[ -x .venv/bin/pip ]] || "${PYTHON:-python3}" -m venv .venv
.venv/bin/pip install --editable ".$extras"
# MMEngine asks for the OpenCV build that needs a desktop's libraries, which servers lack.
if ! .venv/bin/python -c "import cv2" 2>/dev/null; then
    .venv/bin/pip install --force-reinstall --no-deps opencv-python-headless
fi
exec .venv/bin/python "${run[@]}" "${@:2}"
