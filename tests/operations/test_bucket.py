"""The real S3 backend, against a bucket on this machine that is having a bad day."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from botocore.config import Config
from django.urls import reverse

from accounts.photos import StorageDown
from moderation import takedown
from moderation.models import Evidence
from privacy.models import Export
from tests import cast
from tests.moderation import scenes


class Bucket(BaseHTTPRequestHandler):
    """Answers with its server's status, and promises a body that never comes."""

    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("Content-Length", "100")
        self.end_headers()

    do_GET = do_HEAD


@pytest.fixture
def move_to_bucket(settings):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def move(status):
        server.status = status
        options = {
            "bucket_name": "photos",
            "endpoint_url": f"http://127.0.0.1:{server.server_port}",
            "region_name": "local",
            "access_key": "test",
            "secret_key": "test",
            "client_config": Config(retries={"total_max_attempts": 1}, proxies={}),
        }
        bucket = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": bucket}

    yield move
    server.shutdown()
    server.server_close()


@pytest.fixture
def photo(viewer, other):
    """Otto's, and reported."""
    photo = scenes.photo_of(other)
    scenes.report(viewer, other)
    return photo


@pytest.mark.parametrize(("bucket", "ours"), [(200, 503), (503, 503), (404, 404)])
def test_a_file_that_cannot_be_fetched_is_no_crash(viewer, photo, move_to_bucket, bucket, ours):
    export = Export.objects.create(profile=viewer, ready=True)
    copy = Evidence.objects.get(kind="photo")
    member, moderator = scenes.signed_in(viewer), cast.client_of(scenes.staff())
    member.post(reverse("account_reauthenticate"), {"password": cast.PASSWORD})
    move_to_bucket(bucket)
    responses = [
        member.get(reverse("photo", args=[photo.key, 400])),
        member.get(reverse("download_export", args=[export.key])),
        moderator.get(f"{scenes.QUEUE}photos/{copy.pk}/"),
    ]
    assert [response.status_code for response in responses] == [ours] * 3


@pytest.mark.parametrize("bucket", [200, 503])
def test_putting_a_photo_back_during_an_outage_is_refused(other, photo, move_to_bucket, bucket):
    move_to_bucket(bucket)
    with pytest.raises(StorageDown):
        takedown.put_back(Evidence.objects.get(kind="photo"), other)
