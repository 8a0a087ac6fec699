"""The examples of docs/readings.md, run as they are written there."""

import json
import re
import subprocess
import sys

from tests.integration.manual import code_block
from tests.support.processes import environment, http, need
from tests.support.readings import hear, texts

PAGE = "<p>Menu.</p><!-- player --><article><h1>Café news</h1><p>It opens at {}.</p></article>"


def run(service, folder, *command):
    variables = environment() | {"TTS_URL": service.url, "TTS_KEY": service.key, "NO_PROXY": "*"}
    return subprocess.run(command, cwd=folder, env=variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_an_article_is_published_and_listed(service, tmp_path):
    need("curl")
    reading, page = (
        json.loads(run(service, tmp_path, "sh", "-ec", code_block("readings.md", heading, "sh")))
        for heading in ("Publish an article", "See what is heard")
    )
    assert reading in page["readings"]
    assert hear(reading)


def test_a_static_site_keeps_its_link_from_one_build_to_the_next(service, tmp_path):
    (page := tmp_path / "public/news/cafe.html").parent.mkdir(parents=True)
    links = []
    for hour in "nine", "ten":
        page.write_text(PAGE.format(hour), encoding="utf-8")
        run(service, tmp_path, sys.executable, "-c", code_block("readings.md", "A static site", "python"))
        links.append(re.search('<tts-player src="(.*?)"', page.read_text(encoding="utf-8"))[1])
    assert texts({"url": links[0]}) == texts({"url": links[1]}) == ["Café news", "It opens at ten."]


def test_a_podcast_gets_an_enclosure_of_the_length_that_it_states(service, tmp_path):
    script = "".join(code_block("readings.md", heading, "python") for heading in ("A static site", "A podcast"))
    url, length = re.search(
        r'url="(.*?)" length="(\d+)"', run(service, tmp_path, sys.executable, "-c", script)
    ).groups()
    assert http.head(url).headers["Content-Length"] == length
