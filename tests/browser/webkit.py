"""WebKitGTK, driven by Selenium."""

import contextlib
import socket

from selenium.webdriver import Remote, WebKitGTKOptions
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.remote_connection import RemoteConnection

from tests.browser.desktop import dead_proxy, desktop, running, screen
from tests.browser.tabs import DrivenTab
from tests.support.processes import free_port, need, wait_until


class WebKitTab(DrivenTab):
    def __init__(self, driver):
        self.driver = driver

    def goto(self, url):
        self.driver.get(url)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return ({expression})")

    def perform(self, source):
        self.driver.execute(Command.W3C_ACTIONS, {"actions": [source]})


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def webkit(folder):
    """A tab that allows sound only after a click, as Safari's do, and takes the tests' own certificates."""
    program, port = need("WebKitWebDriver"), free_port()
    with desktop(folder) as env, screen(env) as display, dead_proxy() as proxy_port:
        options, proxy = WebKitGTKOptions(), f"127.0.0.1:{proxy_port}"
        options.accept_insecure_certs = True
        options.set_capability(
            "proxy", {"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]}
        )
        env |= {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with running([program, "--host=127.0.0.1", f"--port={port}"], env):
            wait_until(lambda: _is_listening(port), 30)
            connection = RemoteConnection(client_config=ClientConfig(f"http://127.0.0.1:{port}", timeout=90))
            with Remote(connection, options=options) as driver:
                yield WebKitTab(driver)
