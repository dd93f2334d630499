"""The pages of a PDF, as pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from vsa import UserError
from vsa.limits import MAX_IMAGE_PIXELS, check_limit

SCALE = 200 / 72  # pixels to a point
LONGEST_SIDE = 4000  # a phone's scan may call each of its pixels a point


def count_pdf_pages(path: Path) -> int:
    with _open(path) as document:
        return len(document)


def read_pdf_page(path: Path, index: int) -> np.ndarray:
    """(H, W, 3) uint8. The file is opened anew, since an open one keeps each page that it read."""
    with _open(path) as document:
        document.init_forms()
        page = document[index]
        width, height = page.get_size()
        check_limit(f"Page {index + 1} of {path}", int(width * height), "pixels", MAX_IMAGE_PIXELS)
        bitmap = page.render(scale=min(SCALE, LONGEST_SIDE / max(width, height)))
        return np.array(bitmap.to_pil().convert("RGB"))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import pypdfium2 as pdfium

    try:
        with path.open("rb") as stream, pdfium.PdfDocument(stream) as document:
            yield document
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        cause = "it is encrypted. Save a copy without a password" if is_locked else "it is damaged"
        raise UserError(f"Cannot read the PDF {path}: {cause}.") from error
