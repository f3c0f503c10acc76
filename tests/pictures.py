"""Picture files for tests, and photos that have been through a worker."""

from io import BytesIO

from PIL import Image

from accounts import photo_work, photos


def file_of(image, kind="JPEG", **options):
    image.save(file := BytesIO(), kind, **options)
    file.name = f"holiday.{kind.lower()}"
    file.seek(0)
    return file


def plain(colour="teal", size=(120, 100), kind="JPEG"):
    return file_of(Image.new("RGB", size, colour), kind)


def truncated():
    """A JPEG whose header is whole and whose pixels stop halfway."""
    file = file_of(Image.effect_noise((300, 300), 60))
    file.truncate(len(file.getvalue()) // 2)
    return file


def ready_photo(profile, caption=""):
    photo = photos.add_photo(profile, plain(), caption)
    photo_work.settle(photo.pk)
    photo.refresh_from_db()
    profile.refresh_from_db()
    return photo
