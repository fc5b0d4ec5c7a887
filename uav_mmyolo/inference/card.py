"""What prediction must know of a model besides its weights. An exported file carries it as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from uav_mmyolo.errors import UserError
from uav_mmyolo.weights import state_licence

METADATA_KEY, INPUT_NAME = "uav_mmyolo", "rgb"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Thresholds:
    """`select_detections`' settings."""

    min_score: float
    iou_threshold: float
    limit: int
    multi_label: bool


@dataclass(frozen=True)
class ModelCard:
    """Images are scaled to a long side of `imgsz`, then padded right and bottom to a multiple of `stride`.

    Attributes:
        scoring: The thresholds under which the model was validated.
        data_root: The folder that it was trained on. An exported file, made to be passed on, has None.
        source_long_side: The typical long side of the training images before scaling, if known.
        training_images: Their fingerprints, if known.
        licence: The terms that the weights have inherited, if any.
    """

    classes: tuple[str, ...]
    imgsz: int
    scoring: Thresholds
    data_root: str | None = None
    source_long_side: int | None = None
    stride: int = 32
    int8: bool = False
    training_images: str | None = field(default=None, repr=False)
    licence: str | None = None

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self), "data_root": None})

    @classmethod
    def from_json(cls, text: str | None, source: Path) -> "ModelCard":
        try:
            facts = json.loads(text or "")
            if (version := facts.pop("format_version")) > FORMAT_VERSION:
                raise UserError(f"{source} has format version {version}. Upgrade uav_mmyolo to open it.")
            if facts.get("licence"):
                state_licence(str(facts["licence"]))
            return cls(
                **facts | {"classes": tuple(facts["classes"]), "scoring": Thresholds(**facts["scoring"])}
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UserError(
                f"{source} does not carry its classes and pre-processing. Make it with `uav-mmyolo export`."
            ) from None
