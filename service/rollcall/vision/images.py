"""Image files to upright RGB pixels, and back."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from rollcall.arrays import Pixels
from rollcall.errors import Invalid, TooLarge

MAX_BYTES = 40 * 2**20
MAX_PIXELS = 65_000_000  # Admits a 64-megapixel phone photo. Each pixel costs about 10 bytes.
MAX_SIDE_PX = 30_000  # OpenCV's warps address pixels with 16 bits.
# Pillow reads many more, some through outside programs. A phone's MPO opens as JPEG.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF")
_LARGE_PIXELS = 16_000_000
_one_at_a_time = threading.Lock()  # Decoding a large photo takes several times its final size.


def decode(data: bytes, *, enough_px: int | None = None) -> Pixels:
    """Decode by content, whatever the file was called.

    With `enough_px`, a large photo may come back smaller, its longer side at least that long.
    """
    with _opened(data) as image:
        if enough_px and (share := enough_px / max(image.size)) < 1:
            image.draft("RGB", (math.ceil(image.width * share), math.ceil(image.height * share)))
        with _one_at_a_time if image.width * image.height > _LARGE_PIXELS else nullcontext():
            ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(_as_rgb(image))


def stored_size(data: bytes) -> tuple[int, int]:
    """The width and height in the file's header. No pixel is read."""
    with _opened(data) as image:
        return image.size


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    if not data:
        raise Invalid("empty_image", "The file is empty.")
    _register_heif()
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE_PX:
                raise _too_many_pixels()
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_many_pixels() from None
    except UnidentifiedImageError:
        raise Invalid(
            "not_an_image",
            "The file is not an image, or is cut off in its header. "
            "Send JPEG, PNG, WebP, HEIC, AVIF, GIF, BMP or TIFF.",
        ) from None
    except (TooLarge, MemoryError):
        raise
    except Exception as error:  # A decoder can fail on damage with an error of any kind.
        raise Invalid("damaged_image", f"The image is truncated or damaged ({error}).") from None


def encode_jpeg(pixels: Pixels, quality: int) -> bytes:
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, "JPEG", quality=quality, subsampling=0)
    return out.getvalue()


@cache
def _register_heif() -> None:
    pi_heif.register_heif_opener()


def _too_many_pixels() -> TooLarge:
    return TooLarge(
        "too_many_pixels",
        f"The image is over {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE_PX} pixels a side.",
    )


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit gray, which Pillow would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # Viewers hide what lies under transparent pixels.
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", layer.size, "white")
        image.paste(layer, mask=layer)
        layer.close()
    return image if image.mode == "RGB" else image.convert("RGB")
