"""Times training: ours, Ultralytics' and stock MMYOLO's, each in a process of its own.

python benchmarks/training.py --data VISDRONE [--only NAME...]

All train at 640 px and batch 16 with mosaic, through their own trainers. The clock runs over `--batches`
batches of the first epoch, loading included, after four to warm up; the slowest two get half of each.
Memory is the peak of a contender's processes together (on a GPU, the peak that it allocates there).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from training_contenders import CONTENDERS
from training_data import prepare_data

from uav_mmyolo.reports.tables import markdown_table


def measure(name: str, folder: Path, batches: int) -> dict[str, float]:
    script = Path(__file__).with_name("training_contenders.py")
    with tempfile.TemporaryDirectory(dir=folder) as work, Path(work, "log").open("w+") as log:
        command = [sys.executable, script, name, folder, str(batches)]
        process = psutil.Popen(command, cwd=work, stdout=log, stderr=subprocess.STDOUT)
        peak = 0
        while process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(0.05)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{name} failed:\n{log.read()[-3000:]}")
        return {"gigabytes": peak / 1e9} | json.loads(Path(work, "result.json").read_text())


def _memory(process: psutil.Process) -> int:
    """The main process's resident memory, and what its workers do not share with it."""
    try:
        return process.memory_info().rss + sum(
            child.memory_full_info().uss for child in process.children(True)
        )
    except psutil.Error:
        return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--batches", type=int, default=8, help="a multiple of 4; take 24 on a GPU")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    args = parser.parse_args()
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")
    with tempfile.TemporaryDirectory() as folder:
        prepare_data(args.data, Path(folder))
        results = {}
        for name in args.only:
            results[name] = measure(name, Path(folder), args.batches)
            print(name, results[name], file=sys.stderr)
    peer = results.get("ultralytics", {}).get("speed")
    rows = [
        [name, result["speed"], peer and result["speed"] / peer, result["gigabytes"]]
        for name, result in results.items()
    ]
    header = ["Contender", "Images/s", "x Ultralytics", "Peak memory (GB)"]
    print(markdown_table(header, rows, decimals=2))


if __name__ == "__main__":
    main()
