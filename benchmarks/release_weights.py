"""Copy a run's best.pth into the package, without the path of this machine's data: CHECKPOINT NAME"""

import argparse
from pathlib import Path

from uav_mmyolo import weights
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.models.checkpoints import save_checkpoint

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkpoint", type=Path)
parser.add_argument("name", choices=weights.NAMES)
args = parser.parse_args()

checkpoint = load_plain_data(args.checkpoint)
meta = checkpoint["meta"] | {"data_root": Path(checkpoint["meta"]["data_root"]).name}
save_checkpoint({"meta": meta, "state_dict": checkpoint["state_dict"]}, weights.FOLDER / f"{args.name}.pth")
