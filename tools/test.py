"""Score a checkpoint as a config describes it: tools/test.py CONFIG CHECKPOINT [options]."""

import argparse
import sys

from uav_mmyolo.cli.commands import test
from uav_mmyolo.cli.main import add_common_arguments, execute
from uav_mmyolo.cli.options import add_config_options

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", metavar="CONFIG", help="a config's path, or a shipped config's name")
    test.add_arguments(parser)
    add_config_options(parser)
    add_common_arguments(parser)
    sys.exit(execute(test.run, parser.parse_args()))
