"""Train a detector: tools/train.py CONFIG [options]."""

import sys

from uav_mmyolo.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
