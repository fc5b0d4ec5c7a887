"""What a run has done so far. It is saved in `last.pth` as plain data."""

from dataclasses import dataclass, field


@dataclass
class RunState:
    """Counters and scores, as of the last optimiser step.

    Attributes:
        epoch: Finished epochs.
        images: Images of the current epoch that are done, over all ranks.
        batches: Batches of the whole run. `steps` counts the optimiser steps that were not skipped.
        closing: Whether mosaic has been switched off.
        loss_sums: Of each loss, over the current epoch's `loss_count` finite batches.
        history: One row per finished epoch, with its scores if it was validated.
    """

    epoch: int = 0
    images: int = 0
    batches: int = 0
    steps: int = 0
    seconds: float = 0.0
    validation_seconds: float = 0.0
    closing: bool = False
    finished: bool = False
    best_score: float = -1.0
    best_epoch: int = 0
    loss_sums: dict[str, float] = field(default_factory=dict)
    loss_count: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
