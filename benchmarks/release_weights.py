"""Copy a run's best.pth into the package, with its licence and without the path of its data."""

import argparse
from pathlib import Path

from uav_mmyolo import weights
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.models.checkpoints import save_checkpoint

LICENCE = (
    "non-commercial use only, under CC BY-NC-SA 3.0 (https://creativecommons.org/licenses/by-nc-sa/3.0/). "
    "Trained by uav_mmyolo on VisDrone, by the AISKYEYE team of Tianjin University."
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkpoint", type=Path)
parser.add_argument("name", choices=weights.SHIPPED)
args = parser.parse_args()

checkpoint = load_plain_data(args.checkpoint)
meta = checkpoint["meta"] | {"data_root": Path(checkpoint["meta"]["data_root"]).name, "licence": LICENCE}
save_checkpoint({"meta": meta, "state_dict": checkpoint["state_dict"]}, weights.FOLDER / f"{args.name}.pth")
