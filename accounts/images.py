"""Turns an uploaded picture into upright sRGB pixels, in several sizes, with no metadata."""

from contextlib import suppress
from io import BytesIO
from itertools import product
from typing import IO

from django.utils.translation import gettext_lazy as _
from PIL import ExifTags, Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from accounts.limits import Refused

MOST_MEGABYTES = 25
MOST_BYTES = MOST_MEGABYTES * 2**20
MOST_MEGAPIXELS = 100
SHORTEST_SIDE = 32
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF")
# Pages crop pictures to about a square, so a size is the length of the shorter side.
SIZES = (160, 400, 800, 1200)
LONGER_SIDE_RATIO = 2.5
TILE = 1024

TOO_BIG = _("That file is over %(most)d MB. Choose a smaller one.")
TOO_MANY_PIXELS = _("That picture is over %(most)d megapixels. Choose a smaller one.")
TOO_SMALL = _("That picture is too small: each side needs at least %(least)d pixels.")
UNREADABLE = _(
    "We can’t read that file: it is damaged, or not a JPEG, PNG, WebP, HEIC, AVIF or GIF picture."
)

Image.MAX_IMAGE_PIXELS = MOST_MEGAPIXELS * 10**6
register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class BadImage(Refused):
    status = 400


class TooBig(BadImage):
    status = 413

    def __init__(self) -> None:
        super().__init__(TOO_BIG % {"most": MOST_MEGABYTES})


def open_checked(file: IO[bytes]) -> Image.Image:
    """Reads the header, decodes no pixels, and refuses what we would not process."""
    if file.seek(0, 2) > MOST_BYTES:
        raise TooBig
    too_many_pixels = BadImage(TOO_MANY_PIXELS % {"most": MOST_MEGAPIXELS})
    try:
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        raise too_many_pixels from None
    except Exception as error:  # Each decoder has its own ways to fail.
        raise BadImage(UNREADABLE) from error
    if image.width * image.height > MOST_MEGAPIXELS * 10**6:
        raise too_many_pixels
    if min(image.size) < SHORTEST_SIDE:
        raise BadImage(TOO_SMALL % {"least": SHORTEST_SIDE})
    return image


def encode_sizes(file: IO[bytes]) -> dict[int, bytes]:
    """A WebP for each of SIZES, of the first frame. A small picture is never enlarged."""
    with open_checked(file) as source:
        try:
            image = _decode(source)
        except Exception as error:
            raise BadImage(UNREADABLE) from error
    encoded = {}
    for size in reversed(SIZES):
        image = image.resize(_fitted(image, size), Image.Resampling.LANCZOS)
        image.save(output := BytesIO(), "WEBP", quality=82, method=3)
        encoded[size] = output.getvalue()
    return encoded


def _fitted(image: Image.Image, size: int) -> tuple[int, int]:
    scale = min(1, size / min(image.size), size * LONGER_SIDE_RATIO / max(image.size))
    return max(round(image.width * scale), 1), max(round(image.height * scale), 1)


def _decode(source: Image.Image) -> Image.Image:
    wanted = _fitted(source, SIZES[-1])
    source.draft(None, wanted)  # A JPEG can be decoded at as little as an eighth of its size.
    source.load()
    image = _reduced(source, factor=max(max(source.size) // max(wanted), 1))
    # A damaged colour profile or EXIF block is no reason to refuse good pixels.
    if profile := source.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB")
            image = converted or image
    with suppress(Exception):
        image.getexif()[ExifTags.Base.Orientation] = source.getexif()[ExifTags.Base.Orientation]
        ImageOps.exif_transpose(image, in_place=True)
    image.info.clear()
    return image.convert("RGB")


def _reduced(source: Image.Image, factor: int) -> Image.Image:
    """An opaque 8-bit copy, made tile by tile so that the full picture is in memory only once."""
    is_grey = source.mode != "P" and Image.getmodebase(source.mode) == "L"
    mode = "CMYK" if source.mode == "CMYK" else "L" if is_grey else "RGB"
    width, height = source.size
    reduced = Image.new(mode, (-(-width // factor), -(-height // factor)))
    step = factor * max(TILE // factor, 1)
    for left, top in product(range(0, width, step), range(0, height, step)):
        tile = source.crop((left, top, min(left + step, width), min(top + step, height)))
        if tile.mode == "I;16":  # Converting it would clip, not scale.
            tile = tile.point(lambda level: level / 257)
        elif tile.has_transparency_data:
            white = Image.new("RGBA", tile.size, "white")
            tile = Image.alpha_composite(white, tile.convert("RGBA"))
        reduced.paste(tile.convert(mode).reduce(factor), (left // factor, top // factor))
    return reduced
