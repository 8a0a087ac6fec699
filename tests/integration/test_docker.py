"""The commands of the Dockerfile and compose.yaml, run without a container engine. Installing needs a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import yaml

from tests.integration.calls import tts
from tests.support.processes import ROOT, Service, need

pytestmark = pytest.mark.timeout(600)
DOCKERFILE = dict(re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE))
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def build_image(folder, **variables):
    """Runs the build's steps in a new virtual environment, and returns a PATH that leads with it."""
    context = folder / "context"
    context.mkdir()
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, context / name)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    path = os.pathsep.join([str(folder / "venv/bin"), os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PIP_PYTHON": str(folder / "venv/bin/python"), "PIP_NO_COMPILE": "0"}
    for step in re.findall(r"^RUN (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        subprocess.run(step, shell=True, cwd=context, env=env | variables, check=True, stdout=subprocess.DEVNULL)
    assert (folder / "venv/bin/ticketsvc").exists()
    return path


def test_the_images_command_serves_on_postgresql_and_stops_in_order(tmp_path, provider, postgres):
    service = Service(tmp_path, provider, DATABASE_URL=postgres.new_database())
    service.command = json.loads(DOCKERFILE["CMD"].replace("0.0.0.0", "127.0.0.1"))
    service.env |= {"PORT": str(service.port), "PATH": build_image(tmp_path), "PYTHONPATH": ""}
    _, *database_check = SERVICES["database"]["healthcheck"]["test"]
    subprocess.run([need(database_check[0]), *database_check[1:], f"--port={postgres.port}"], check=True)
    _, *check = (word.replace(":8000", f":{service.port}") for word in SERVICES["ticketsvc"]["healthcheck"]["test"])
    with service:
        subprocess.run(check, env=service.env | {"no_proxy": "*"}, check=True)
        assert tts(service).status_code == service.request("GET", "/").status_code == 200
        assert (service.terminate(), "draining" in service.log) == (0, True)


def test_compose_points_the_service_at_its_database():
    def filled(text):
        return re.sub(r"\$\{(\w+).*?\}", r"\1", text)

    url = urlsplit(filled(SERVICES["ticketsvc"]["environment"]["TICKETSVC_DATABASE_URL"]))
    database = SERVICES[url.hostname]["environment"]
    user = database["POSTGRES_USER"]
    assert (url.username, url.password, url.path) == (user, filled(database["POSTGRES_PASSWORD"]), f"/{user}")
