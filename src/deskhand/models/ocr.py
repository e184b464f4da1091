"""Reads the text in a picture, on this computer. It needs the `ocr` extra."""

import os
import re
import threading
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deskhand.core.errors import InvalidInputError, TooLargeError

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".webp", ".tif", ".tiff")
MAX_PIXELS = 50_000_000
SIDE_PIXELS = 2000
"""A picture is scaled down to this, which bounds the time that it takes."""
INSTALL = "install the `ocr` extra"

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
_LEAST_PIXELS = 12
# They come in its wheel. Given no path, it would download a model whose checksum it dislikes.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_ONE_AT_A_TIME = threading.Lock()
# A key that wraps, or is set with gaps, must be whole again to be known as one.
_GAP_IN_KEY = re.compile(r"(?<=[A-Z\d]{4})\s{0,2}[-\u2013\u2014]\s{0,2}(?=[A-Z\d]{4})")


@cache
def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def pages_of(data: bytes) -> Iterator["Image"]:
    """Upright and on white. Only a TIFF has more than one; each is decoded when asked for."""
    from PIL import Image, ImageOps, ImageSequence

    too_large = TooLargeError(f"It has over {MAX_PIXELS // 10**6} million pixels.")
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as file:
            for page in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
                if page.width * page.height > MAX_PIXELS:
                    raise too_large
                small = ImageOps.exif_transpose(page).convert("RGBA")
                small.thumbnail((SIDE_PIXELS, SIDE_PIXELS))
                yield Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    except (Image.DecompressionBombError, TooLargeError):
        raise too_large from None
    except Exception as error:  # Decoders fail on damaged files in every possible way.
        raise InvalidInputError("It is damaged, or not really a picture.") from error


def text_in(picture: "Image") -> str:
    """A line for each row, so that a label stays beside its value. It blocks."""
    if min(picture.size) < _LEAST_PIXELS:
        return ""
    with _ONE_AT_A_TIME:
        found = _engine()(picture.convert("RGB"))
    if not getattr(found, "txts", None):
        return ""
    rows: list[list[tuple[float, str]]] = []
    row_ends = -1.0
    for box, text in sorted(zip(found.boxes, found.txts, strict=True), key=_middle):
        if _middle((box, text)) > row_ends:
            rows.append([])
            row_ends = box[:, 1].max()
        rows[-1].append((box[:, 0].min(), text.strip()))
    lines = (" ".join(text for _left, text in sorted(row)) for row in rows)
    text = _GAP_IN_KEY.sub("-", "\n".join(lines))
    # It takes an edge or a bar for a lone letter.
    return text if re.search(r"\w\w", text) else ""


def check() -> None:
    """Raises if a library or a model is missing."""
    for step in _MODELS:
        Path(_engine().cfg[step].model_path).stat()


def _middle(piece: tuple[Any, str]) -> float:
    return float(piece[0][:, 1].mean())


@cache
def _engine() -> Any:
    import rapidocr

    folder = Path(rapidocr.__file__).parent / "models"
    paths = {f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()}
    # By default it enlarges the shorter side, and a thin strip would become huge.
    options: dict[str, Any] = {"Det.limit_type": "max", "Global.log_level": "error"}
    # Its guess at which lines are upside down turns over, and so loses, many upright ones.
    options["Global.use_cls"] = False
    # With its usual margin around a line, it drops letters from the small type of a screen.
    options["Det.unclip_ratio"] = 1.2
    # Its threads spin while they wait, so with one for each core no turn would get any.
    options["EngineConfig.onnxruntime.intra_op_num_threads"] = max((os.cpu_count() or 1) // 2, 1)
    return rapidocr.RapidOCR(params=paths | options)
