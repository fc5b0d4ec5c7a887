"""Boxes drawn on images that hold hundreds of tiny objects."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from uav_mmyolo.datasets.records import ImageRecord
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.tables import one_line

Colour = tuple[int, int, int]  # Blue, green, red.

# Bright enough for black text, and unlike asphalt, roofs and trees.
PALETTE: tuple[Colour, ...] = (
    (80, 80, 255),
    (0, 165, 255),
    (255, 110, 255),
    (255, 230, 0),
    (0, 240, 255),
    (80, 255, 80),
    (255, 140, 70),
    (200, 190, 255),
    (255, 130, 175),
    (200, 255, 190),
)
GREY: Colour = (190, 190, 190)
FONT = cv2.FONT_HERSHEY_SIMPLEX
MAX_CAPTIONS = 40
FEW_BOXES = 15
MAX_NAME_LENGTH = 32


def class_colour(label: int) -> Colour:
    if label < len(PALETTE):
        return PALETTE[label]
    red, green, blue = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.45 + 0.2 * (label % 3), 255)
    return round(blue), round(green), round(red)


def legend_name(classes: Sequence[str], label: int) -> str:
    """A class's name on one short line. The font may lack a non-ASCII name, so that gets its index too."""
    name = one_line(classes[label] if classes[label].isascii() else f"#{label} {classes[label]}")
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 3]}..."


def draw_detections(
    image_bgr: np.ndarray,
    detections: Detections,
    classes: Sequence[str],
    *,
    show_scores: bool = True,
    colours: Sequence[Colour] | None = None,
) -> np.ndarray:
    """A copy of an (H, W, 3) uint8 image with thin boxes, and a legend that counts each class.

    A box gets a caption only where that hides no other box. Without `show_scores` it is the name alone,
    and in a crowded picture the colours say as much.
    """
    canvas = image_bgr.copy()
    long_side = max(canvas.shape[:2])
    detections = detections[np.isfinite(detections.xyxy).all(axis=1)]
    detections = detections[np.argsort(-detections.scores, kind="stable")]
    xyxy = detections.xyxy.clip(-long_side, 2 * long_side).round().astype(np.int32)
    present, counts = np.unique(detections.labels, return_counts=True)
    colour_of = {label: colours[label] if colours else class_colour(label) for label in present.tolist()}
    name_of = {label: legend_name(classes, label) for label in colour_of}

    outlines = xyxy[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    for label, colour in colour_of.items():
        cv2.polylines(canvas, list(outlines[detections.labels == label]), True, colour, 1 + long_side // 2500)

    pen = _Pen(canvas)
    largest = np.sort(np.argsort(xyxy[:, 0] - xyxy[:, 2], kind="stable")[:MAX_CAPTIONS])
    legend = [(f"{name_of[label]}  {count}", colour_of[label]) for label, count in zip(colour_of, counts)]
    taken = np.vstack([xyxy, pen.draw_legend(legend)])
    crowded = len(xyxy) > FEW_BOXES
    for row in largest.tolist() if show_scores or not crowded else []:
        label = int(detections.labels[row])
        text = f"{name_of[label]} {detections.scores[row]:.2f}" if show_scores else name_of[label]
        place = pen.find_place(text, row, taken, crowded)
        if place is not None:
            cv2.rectangle(canvas, place[:2], (place[2] - 1, place[3] - 1), colour_of[label], cv2.FILLED)
            pen.write(text, place[0], place[1], (0, 0, 0))
            taken = np.vstack([taken, place])
    return canvas


def draw_ground_truth(image_bgr: np.ndarray, record: ImageRecord, classes: Sequence[str]) -> np.ndarray:
    """Draw a record's labels on its image, at whatever size that has. Unscored boxes are grey."""
    scale = np.tile(np.divide(image_bgr.shape[1::-1], record.size_wh), 2)
    labels = np.where(record.objects, record.labels, len(classes))
    boxes = Detections(record.xyxy * scale, np.ones(len(labels)), labels)
    colours = [*map(class_colour, range(len(classes))), GREY]
    return draw_detections(image_bgr, boxes, [*classes, "not scored"], show_scores=False, colours=colours)


class _Pen:
    """Writes on a canvas in letters that suit its size."""

    def __init__(self, canvas: np.ndarray) -> None:
        self.canvas = canvas
        self.scale = max(0.38, max(canvas.shape[:2]) / 3400)
        self.thickness = max(1, round(self.scale * 1.3))
        self.line_height = round(self.scale * 36)
        self.margin = self.line_height // 6

    def width(self, text: str) -> int:
        return cv2.getTextSize(text, FONT, self.scale, self.thickness)[0][0] + 2 * self.margin

    def write(self, text: str, left: int, top: int, colour: Colour) -> None:
        origin = left + self.margin, top + round(0.76 * self.line_height)
        cv2.putText(self.canvas, text, origin, FONT, self.scale, colour, self.thickness, cv2.LINE_AA)

    def draw_legend(self, entries: list[tuple[str, Colour]]) -> tuple[int, int, int, int]:
        """List the entries in the top left corner, and return the xyxy that they cover."""
        if not entries:
            return 0, 0, 0, 0
        room = max(2, self.canvas.shape[0] * 2 // 3 // self.line_height)
        if len(entries) > room:
            entries = [*entries[: room - 1], (f"{len(entries) - room + 1} more classes", GREY)]
        right = max(self.width(text) for text, _ in entries) + 2 * self.margin
        bottom = len(entries) * self.line_height + 2 * self.margin
        self.canvas[:bottom, :right] //= 3  # Dimmed, so that objects under the legend still show.
        for line, (text, colour) in enumerate(entries):
            self.write(text, self.margin, self.margin + line * self.line_height, colour)
        return 0, 0, right, bottom

    def find_place(
        self, text: str, row: int, taken: np.ndarray, crowded: bool
    ) -> tuple[int, int, int, int] | None:
        """The xyxy for a caption on box `taken[row]` that hides none of the other `taken` boxes."""
        x1, y1, x2, y2 = taken[row].tolist()
        width = self.width(text)
        if crowded and width > 1.25 * (x2 - x1):
            return None
        left = max(0, min(x1, self.canvas.shape[1] - width))
        for top in (y1 - self.line_height, y2 + 1, max(0, y1)):
            right, bottom = left + width, top + self.line_height
            hidden = (
                (taken[:, 0] < right) & (taken[:, 2] > left) & (taken[:, 1] < bottom) & (taken[:, 3] > top)
            )
            # A caption hides little of a box that is far larger than itself.
            hidden &= (taken[:, 2] - taken[:, 0] < width) | (taken[:, 3] - taken[:, 1] < 4 * self.line_height)
            if top >= 0 and bottom <= self.canvas.shape[0] and not hidden.any():
                return left, top, right, bottom
        return None
