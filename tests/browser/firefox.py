"""Firefox, driven over WebDriver BiDi, which it speaks by itself. Debian has no geckodriver."""

import contextlib
import itertools
import json

from websockets.sync.client import connect

from tests.browser.desktop import dead_proxy, desktop, running
from tests.browser.tabs import DrivenTab
from tests.support.processes import need, wait_until

PREFERENCES = {
    "media.cubeb.sandbox": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.frame_rate": 15,  # drawing in software is most of what a page costs
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
}


class FirefoxTab(DrivenTab):
    def __init__(self, connection):
        self.connection, self.ids = connection, itertools.count()
        self._call("session.new", capabilities={})
        self.context = self._call("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        as_json = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        reply = self._call("script.evaluate", expression=as_json, target={"context": self.context}, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def perform(self, source):
        self._call("input.performActions", context=self.context, actions=[source])

    def _call(self, method, **params):
        self.connection.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.connection.recv(90))
        assert reply["type"] == "success", reply
        return reply["result"]


@contextlib.contextmanager
def firefox(folder):
    """A tab that allows sound only after a click."""
    program, address_file = need("firefox-esr"), folder / "WebDriverBiDiServer.json"
    with desktop(folder) as env, dead_proxy() as proxy_port:
        ports = {f"network.proxy.{kind}_port": proxy_port for kind in ("http", "ssl")}
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in (PREFERENCES | ports).items()]
        (folder / "user.js").write_text("\n".join(lines))
        with running([program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0"], env):
            address = json.loads(wait_until(lambda: address_file.exists() and address_file.read_text(), 90))
            with connect(f"ws://127.0.0.1:{address['ws_port']}/session", max_size=None) as connection:
                yield FirefoxTab(connection)
