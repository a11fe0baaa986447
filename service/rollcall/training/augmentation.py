"""Random views of a face, as near and far seats of a classroom would give them."""

import cv2
import numpy as np

from rollcall.arrays import Pixels
from rollcall.training.cutouts import Cutout, shrunk
from rollcall.vision import boxes
from rollcall.vision.alignment import align
from rollcall.vision.detections import Detections
from rollcall.vision.images import decode, encode_jpeg
from rollcall.vision.picture import Picture

_DISTANT_PX = (18, 44)
_MAX_BLUR_PX = 0.6
_JPEG_QUALITY = (60, 96)
_TILT_DEGREES = 3
_BOX_ERROR = 0.02  # of its side, for each edge


def random_view(cutout: Cutout, rng: np.random.Generator, *, distant: bool) -> Pixels:
    """(160, 160, 3): relit, rotated and perhaps mirrored; if distant, also small and blurred."""
    pixels, face = decode(cutout.jpeg), cutout.face
    if distant:
        pixels, face = shrunk(pixels, face, float(np.exp(rng.uniform(*np.log(_DISTANT_PX)))))
    levels = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.85, 1.2) * rng.uniform(0.75, 1.15)
    pixels = levels.clip(0, 255).round().astype(np.uint8)[pixels]
    if distant:
        blurred = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.1, _MAX_BLUR_PX))
        noisy = blurred + rng.normal(0.5, rng.uniform(0, 2), blurred.shape)
        quality = int(rng.integers(*_JPEG_QUALITY))
        pixels = decode(encode_jpeg(noisy.clip(0, 255).astype(np.uint8), quality))
    crop: Pixels = align(Picture(pixels), _misplaced(face, rng))[0]
    return crop[:, ::-1] if rng.random() < 0.5 else crop


def _misplaced(face: Detections, rng: np.random.Generator) -> Detections:
    """Alignment reads only an angle from the landmarks, so turning them rotates the crop."""
    angle = np.radians(rng.normal(0, _TILT_DEGREES))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)
    errors = rng.normal(0, _BOX_ERROR, (1, 4)).astype(np.float32)
    return Detections(boxes.shifted(face.boxes, errors), face.scores, face.landmarks @ turn)
