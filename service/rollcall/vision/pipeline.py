"""Finding faces and turning them into vectors."""

import cv2
import numpy as np

from rollcall.arrays import Floats, Mask, Pixels, unit
from rollcall.vision.alignment import align
from rollcall.vision.detections import Detections
from rollcall.vision.detector import Detector
from rollcall.vision.networks import DIMENSIONS, Networks
from rollcall.vision.picture import Picture


class Vision:
    def __init__(self, networks: Networks) -> None:
        self.detector = Detector(networks)
        self._encode = networks.encode

    def embed(self, picture: Picture, faces: Detections, mirrored: Mask | None = None) -> Floats:
        """(count, 128) unit vectors."""
        crops = align(picture, faces)
        for number in [] if mirrored is None else np.flatnonzero(mirrored):
            cv2.flip(crops[number], 1, crops[number])
        return self.encode(crops)

    def embed_portrait(self, picture: Picture, face: Detections) -> Floats:
        """(128,): one face averaged with its mirror image, which steadies an enrollment."""
        return unit(self.embed(picture, face + face, np.array([False, True])).sum(axis=0))

    def encode(self, crops: Pixels) -> Floats:
        return unit(self._encode(crops)) if len(crops) else np.zeros((0, DIMENSIONS), np.float32)
