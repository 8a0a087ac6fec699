"""Holds docs/openapi.yaml and docs/http-api.md to the routes and their replies."""

import functools
import re
from importlib.metadata import version

import pytest
import yaml
from starlette.routing import Route

from tests.integration.calls import tts
from tests.support.processes import ROOT, SECRET, http
from tests.support.readings import create
from ticketsvc import Settings, TicketService
from ticketsvc.errors import Code

SPEC = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
PAGE = (ROOT / "docs/http-api.md").read_text()
OPERATIONS = {
    (method.upper(), path): each for path, methods in SPEC["paths"].items() for method, each in methods.items()
}
TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}


def resolved(node):
    return functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], SPEC) if "$ref" in node else node


def assert_fits(value, schema):
    schema = resolved(schema)
    assert TYPES[type(value)] in schema["type"]
    if isinstance(value, dict):
        listed = schema.get("properties", {})
        assert value.keys() >= set(schema.get("required", listed))
        for name, item in value.items():
            assert_fits(item, listed.get(name) or schema["additionalProperties"])
    elif isinstance(value, list):
        for item in value:
            assert_fits(item, schema["items"])


def assert_described(reply, response):
    content = resolved(response).get("content")
    if content is None:
        assert not reply.content
        return
    media_type = reply.headers["Content-Type"].partition(";")[0]
    assert media_type in content
    if media_type == "application/json":
        assert_fits(reply.json(), content[media_type]["schema"])


def json_body(operation):
    return operation.get("requestBody", {}).get("content", {}).get("application/json", {})


def test_both_list_exactly_the_routes():
    app = TicketService(Settings(secret=SECRET, provider_keys="key", metrics_token="token", playground="off")).app
    routes = [route for route in app.routes if isinstance(route, Route)]
    served = {(method, route.path_format) for route in routes for method in route.methods - {"HEAD", "OPTIONS"}}
    assert served == OPERATIONS.keys() == set(re.findall(r"^\| `([A-Z]+) (/\S+)` \|", PAGE, re.MULTILINE))
    assert SPEC["info"]["version"] == version("ticketsvc")


def test_it_lists_every_error_code():
    codes = set(Code) - {Code.AUTH_TIMEOUT, Code.SESSION_EXPIRED}  # only a WebSocket can get these
    assert set(SPEC["components"]["schemas"]["Error"]["properties"]["code"]["enum"]) == codes


def test_both_list_every_ticket_field(service):
    message = service.request("POST", "/v1/tickets", json={"unknown": 1}).json()["message"]
    fields = re.findall(r"\w+", message.partition("The fields are:")[2])
    assert fields == list(SPEC["components"]["schemas"]["TicketRequest"]["properties"])
    assert [field for field in fields if f"`{field}`" not in PAGE] == []


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_the_example_gets_the_described_reply_with_the_described_credentials(service, method, path):
    tts(service)  # so that there is a day of usage to describe
    operation = OPERATIONS[method, path]
    reading = create(service, open=True, text="One is here. Two")
    examples = {each["name"]: each["example"] for each in operation.get("parameters", []) if "example" in each}
    url = service.url + path.format_map({"id": reading["id"], "link": reading["url"].rpartition("/")[2]} | examples)
    if "to" in examples:  # or it would wait for the rest of the open reading
        url += f"?to={examples['to']}"
    allowed = {name for option in operation.get("security", SPEC["security"]) for name in option}
    tokens = {
        "appKey": service.key,
        "ticket": service.issue()["ticket"],
        "metricsToken": service.env["TICKETSVC_METRICS_TOKEN"],
    }
    for name, token in tokens.items():
        headers = {"Authorization": f"Bearer {token}"}
        reply = http.request(method, url, headers=headers, json=json_body(operation).get("example"))
        is_allowed = name in allowed or not allowed
        assert reply.is_success == is_allowed
        assert_described(reply, operation["responses"][str(reply.status_code) if is_allowed else "default"])


@pytest.mark.parametrize("path", ["/v1/tickets", "/v1/tts", "/v1/audio/speech", "/v1/readings"])
def test_the_described_ranges_are_the_real_ones(service, path):
    body = json_body(OPERATIONS["POST", path])
    ranges = {name: each for name, each in resolved(body["schema"])["properties"].items() if "maximum" in each}
    assert ranges
    for name, schema in ranges.items():
        values = schema["minimum"] - 1, schema["minimum"], schema["maximum"], schema["maximum"] + 1
        replies = [service.request("POST", path, json=body["example"] | {name: value}) for value in values]
        assert [reply.is_success for reply in replies] == [False, True, True, False], name
