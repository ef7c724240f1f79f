"""Pictures that a browser can show from inside a page. Large ones are scaled down."""

import base64
import binascii
import html
import io
import posixpath
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html.parser import HTMLParser
from urllib.parse import unquote

from autograder.notebooks import Json, as_text
from autograder.rendering.safe_html import Html, notice

MAX_AS_IT_IS = 400_000  # bytes
MAX_DRAWING = 3_000_000  # bytes of SVG, which can't be scaled down
MAX_SIDE = 1600  # pixels, after scaling
MAX_PIXELS = 120_000_000
ROOM = 12_000_000  # characters, for all the pictures that one `Pictures` shows
SUFFIXES = ".png .jpg .jpeg .gif .webp .svg .heic .heif .bmp .tif .tiff".split()  # noqa: SIM905

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "HEIF", "BMP", "TIFF")
_STARTS = {"iVBORw0KGg": "png", "/9j/": "jpeg", "R0lGOD": "gif"}  # in base64
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
IMG = re.compile(r"""<img\b(?>[^<>"']|"[^"]*+"|'[^']*+')*+>""", re.IGNORECASE)


class CannotShow(Exception):
    """The message says why, of "it"."""


class Pictures:
    """Finds and embeds the pictures of one notebook, until its room runs out."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.files, self.room = files or {}, ROOM

    def address(self, picture: bytes | str) -> str:
        """A `data:` address for a picture, given as bytes or in base64."""
        if self.room <= 0:
            raise CannotShow(f"the notebook's pictures are past the limit of {ROOM // 10**6} MB")
        try:
            address = _address(picture)
        except CannotShow:
            self.room -= MAX_AS_IT_IS  # so that the time spent on broken ones is limited too
            raise
        self.room -= len(address)
        return address

    def tag(self, picture: bytes | str, name: str, width: object = None, alt: str = "") -> Html:
        try:
            return _tag(self.address(picture), alt or name, width)
        except CannotShow as why:
            return notice(f"{name} can't be shown: {why}")

    def embedded(self, markup: str, pasted: Iterable[Json] = ()) -> str:
        """The HTML with each picture put into it, or else with the reason why not."""
        attached = {as_text(output.get("name")): output.get("data") for output in pasted}

        def embed(match: re.Match[str]) -> str:
            given = _Attributes(match[0]).found
            source, alt = given.get("src") or "", given.get("alt")
            try:
                address = self.address(self._find(source, attached))
            except CannotShow as why:
                name = (
                    alt or ""
                    if source.startswith("data:")
                    else re.sub(r"^attachment:(\d+/)?", "", unquote(source))[:200]
                )
                return notice(f"The picture {name}".strip() + f" can't be shown: {why}")
            return _tag(address, alt or "A picture with no description", given.get("width"))

        return IMG.sub(embed, markup)

    def _find(self, source: str, attached: Mapping[str, object]) -> bytes | str:
        if source.startswith("data:"):
            kind, _, content = unquote(source).partition(",")
            return content if kind.endswith(";base64") else content.encode()
        if source.lower().startswith(("http:", "https:", "//")):
            raise CannotShow("it is on the web, and wasn't handed in")
        if source.startswith("attachment:"):
            name = source.removeprefix("attachment:")
            if found := picture_in(attached.get(name) or attached.get(unquote(name))):
                return found
            raise CannotShow("it isn't in the notebook")
        path = posixpath.normpath(unquote(source).replace("\\", "/"))
        if path in self.files:
            return self.files[path]
        # The student's own disk may ignore case, and an LMS drops the folders.
        wanted = posixpath.basename(path).casefold()
        alike = [name for name in self.files if posixpath.basename(name).casefold() == wanted]
        if len(alike) != 1:
            raise CannotShow("several files have that name" if alike else "it wasn't handed in")
        return self.files[alike[0]]


def picture_in(data: object) -> bytes | str:
    """The picture in a notebook's bundle of formats, as bytes or in base64. It may be empty."""
    bundle = data if isinstance(data, dict) else {}
    kinds = [kind for kind in bundle if kind.startswith("image/")]
    content = as_text(bundle[min(kinds, key=lambda kind: "svg" in kind)]) if kinds else ""
    return content.encode() if content.lstrip()[:1] == "<" else content


def _tag(address: str, alt: str, width: object) -> Html:
    size = f' width="{width}"' if re.fullmatch(r"[1-9]\d{0,3}(px|%)?", str(width)) else ""
    return Html(f'<img src="{address}" alt="{html.escape(alt)}"{size}>')


def _address(picture: bytes | str) -> str:
    text = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
    text = text.replace("\n", "")
    kind = next((kind for start, kind in _STARTS.items() if text.startswith(start)), "")
    if kind and len(text) * 3 <= MAX_AS_IT_IS * 4 and not text.encode().translate(None, _BASE64):
        return f"data:image/{kind};base64,{text}"
    try:
        data = picture if isinstance(picture, bytes) else base64.b64decode(f"{text}==".encode())
    except binascii.Error:
        raise CannotShow("it is damaged") from None
    if not kind and b"<svg" in data[:2000]:
        if len(data) > MAX_DRAWING:
            raise CannotShow(f"it is a drawing past the limit of {MAX_DRAWING // 10**6} MB")
        kind = "svg+xml"  # inside <img>, a browser runs none of its scripts and loads nothing
    else:
        kind, data = "jpeg", scaled(data)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@lru_cache(maxsize=4)  # a photo may be shown under several questions
def scaled(data: bytes) -> bytes:
    """A JPEG, upright, on white, and without the camera's notes of who took it and where."""
    import pillow_heif
    from PIL import Image, ImageOps

    pillow_heif.register_heif_opener()
    too_large = CannotShow(f"it is past the limit of {MAX_PIXELS // 10**6} million pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            image.draft("RGB", (MAX_SIDE, MAX_SIDE))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
            # A long screenshot keeps its width, so that its words can still be read.
            longest = max(MAX_SIDE, min(4 * MAX_SIDE, 800 * max(image.size) // min(image.size)))
            image.thumbnail((longest, longest))
            image = ImageOps.exif_transpose(image)
    except (CannotShow, Image.DecompressionBombError):
        raise too_large from None
    except Exception:  # each format's decoder has errors of its own
        raise CannotShow("it is damaged, or isn't a picture") from None
    page, file = Image.new("RGB", image.size, "white"), io.BytesIO()
    page.paste(image, mask=image if image.mode == "RGBA" else None)
    page.save(file, "JPEG", quality=80)
    return file.getvalue()


class _Attributes(HTMLParser):
    def __init__(self, tag: str) -> None:
        super().__init__()
        self.found: dict[str, str | None] = {}
        self.feed(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found = dict(attrs)
