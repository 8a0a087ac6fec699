"""A real S3 server on a loopback port."""

import re

from tests.support.processes import Process, free_port, http, need


class S3Server(Process):
    """moto, which takes any key. `variables` point a service at it, and at nothing else."""

    def __init__(self, folder):
        port = free_port()
        super().__init__(folder, [need("moto_server", "python3-moto"), "-H", "127.0.0.1", "-p", port], port)
        self.variables = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "canary-s3-secret",
            "AWS_REGION": "us-east-1",
        }

    def make_bucket(self, name):
        http.put(f"{self.url}/{name}").raise_for_status()

    def clips(self, bucket):
        """The names of the objects that hold audio."""
        return re.findall(r"<Key>([^<]+\.mp3)</Key>", http.get(f"{self.url}/{bucket}").raise_for_status().text)
