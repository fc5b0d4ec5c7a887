"""Time each block beside a plain 3x3 CBS of the same width, and each detector beside the baseline.

python benchmarks/blocks.py [blocks|models] [--only NAME...] [--precision float32] [--batch-size N]
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn

from uav_mmyolo.compat.precision import autocast
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.engine.memory import keep_freed_memory
from uav_mmyolo.inference.folding import fold_batch_norms
from uav_mmyolo.models.checkpoints import build_detector
from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.dyhead import DynamicHeadBlock
from uav_mmyolo.models.slots import build_slot
from uav_mmyolo.reports.tables import markdown_table

Job = Callable[[], object]

IMGSZ = 640
# Blocks by the width and stride at which width n uses them.
BLOCKS = {
    (160, 16): ["FasterNetBlock"],
    (64, 16): ["DARFCB", "RFAConv", "IRMB", "MSBlock", "MLCA", "CBAM"],
    (128, 32): ["DeformableConvNormAct"],
    (256, 32): ["TripletAttention", "AIFI", "BRA", "CPCA", "MPCA", "SPPF", "SPPFLSKA"],
    (128, 8): ["DyHead"],
}
MODELS = ["darfcb_yolov8n_visdrone", "improve_yolov8n_visdrone"]
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class ThreeLevels(nn.Module):
    """Runs the dynamic head's block on a map and on its halves and quarters."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.block = DynamicHeadBlock(channels)

    def forward(self, x: Tensor) -> list[Tensor]:
        return self.block([x, nn.functional.avg_pool2d(x, 2), nn.functional.avg_pool2d(x, 4)])


def best_milliseconds(jobs: Sequence[Job], repeats: int) -> list[float]:
    """The jobs take turns, so that a busy moment slows them alike. The first round warms up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(1 + repeats):
        for job, taken in zip(jobs, times):
            start = time.perf_counter()
            job()
            if DEVICE.type == "cuda":
                torch.cuda.synchronize()
            taken.append(1000 * (time.perf_counter() - start))
    return [min(taken[1:]) for taken in times]


def random_maps(batch: int, channels: int, side: int, dtype: torch.dtype) -> Tensor:
    return torch.randn(batch, side, side, channels, dtype=dtype, device=DEVICE).permute(0, 3, 1, 2)


def inference(module: nn.Module, x: Tensor) -> Job:
    def job() -> None:
        with torch.no_grad(), autocast(DEVICE, x.dtype):
            module.eval()(x)

    return job


def block_step(block: nn.Module, x: Tensor) -> Job:
    def job() -> None:
        with autocast(DEVICE, x.dtype):
            result = block.train()(x.detach().requires_grad_())
        outputs = result if isinstance(result, list) else [result]
        torch.autograd.backward(outputs, [output.detach() for output in outputs])

    return job


def detector_step(model: nn.Module, images: Tensor) -> Job:
    """Forward, loss and backward, with 60 small objects in each image."""
    torch.manual_seed(0)
    owners = torch.arange(len(images)).repeat_interleave(60)[:, None]
    corners = torch.rand(len(owners), 2) * (IMGSZ - 40)
    rows = [owners, torch.randint(10, owners.shape), corners, corners + 8 + 32 * torch.rand_like(corners)]
    targets = {"bboxes_labels": torch.cat(rows, 1).to(DEVICE)}

    def job() -> None:
        with autocast(DEVICE, images.dtype):
            losses = model.train()(images, targets, mode="loss")
        sum(losses.values()).backward()

    return job


def ready(module: nn.Module) -> nn.Module:
    return module.to(DEVICE, memory_format=torch.channels_last)


def time_blocks(args: argparse.Namespace, dtype: torch.dtype) -> Iterator[list]:
    yield ["Block", "Input", "Forward, ms", "x CBS", "With backward, ms", "x CBS"]
    for (width, stride), names in BLOCKS.items():
        x = random_maps(args.batch_size, width, IMGSZ // stride, dtype)
        place = {"in_channels": width, "out_channels": width, "feature_stride": stride}
        for name in (name for name in names if name in (args.only or names)):
            block = ThreeLevels(width) if name == "DyHead" else build_slot({"type": name}, **place)
            pair = ready(block), ready(ConvNormAct(width, width, 3))
            row = [name, "x".join(map(str, x.shape[1:]))]
            for make_job in (inference, block_step):
                ours, plain = best_milliseconds([make_job(module, x) for module in pair], args.repeats)
                row += [ours, ours / plain]
            yield row


def time_models(args: argparse.Namespace, dtype: torch.dtype) -> Iterator[list]:
    yield ["Config", "Training, images/s", "% of baseline", "One image, frames/s"]
    names = ["yolov8n_visdrone", *(args.only or MODELS)]
    models = [ready(build_detector(load_config(name))) for name in names]
    images = random_maps(args.batch_size, 3, IMGSZ, dtype)
    steps = best_milliseconds([detector_step(model, images) for model in models], args.repeats)
    for model in models:
        fold_batch_norms(model.eval())  # As prediction does.
    frames = best_milliseconds([inference(model, images[:1]) for model in models], 3 * args.repeats)
    for name, step, frame in zip(names, steps, frames):
        yield [name, 1000 * len(images) / step, 100 * steps[0] / step, 1000 / frame]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=["blocks", "models"], default="blocks")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="block types, or configs")
    parser.add_argument("--precision", choices=["bfloat16", "float32"], default="bfloat16")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    keep_freed_memory()  # As training does.
    measure = time_blocks if args.what == "blocks" else time_models
    header, *rows = measure(args, getattr(torch, args.precision))
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
