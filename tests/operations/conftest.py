import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families


@pytest.fixture
def dead_port():
    """A port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def scrape(client, settings):
    """Reads /metrics as {(name, *label values): value}."""
    settings.METRICS_TOKEN = "the right token"

    def read():
        text = client.get("/metrics", headers={"Authorization": "Bearer the right token"}).text
        return {
            (sample.name.removeprefix("overlap_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    return read
