"""Office documents without the properties that say whose they are."""

import base64
import io
import re
import zipfile

from autograder.submission.files import MAX_FILE

_PROPERTIES = ("docProps/core.xml", "meta.xml")  # Microsoft's formats, and OpenDocument
# Only their text goes, so the file stays as valid as it was.
_NAMING = re.compile(rb"(<\w+:(?:creator|initial-creator|lastModifiedBy|title)\b[^<>]*>)[^<]*")
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # others unpack without a bound


def without_author(content: str) -> str:
    """A file in base64. Anything but a sound office document is left as it is."""
    copied = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(content))) as document:
            parts = document.infolist()
            if (
                not any(part.filename in _PROPERTIES for part in parts)
                or any(part.compress_type not in _PACKINGS for part in parts)
                or sum(part.file_size for part in parts) > MAX_FILE
            ):
                return content
            with zipfile.ZipFile(copied, "w") as copy:
                for part in parts:
                    with document.open(part) as stream:
                        data = stream.read(part.file_size)
                    if part.filename in _PROPERTIES:
                        data = _NAMING.sub(rb"\1", data)
                    copy.writestr(zipfile.ZipInfo(part.filename), data, part.compress_type, 1)
    except Exception:  # a damaged zip raises errors of many kinds
        return content
    return base64.b64encode(copied.getvalue()).decode()
