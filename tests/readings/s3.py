"""A real S3 server on a loopback port."""

import os
import sys
from unittest import mock

from obstore.store import S3Store

from tests.support.processes import Process, free_port, http


class S3Server(Process):
    """moto, which takes any key. `variables` point a service at it, and at nothing else."""

    def __init__(self, folder):
        port = free_port()
        super().__init__(folder, [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port)
        self.variables = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "canary-s3-secret",
            "AWS_REGION": "us-east-1",
        }

    def in_environment(self):
        """A block within which new services get these variables, and no others of AWS's."""
        others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        return mock.patch.dict(os.environ, others | self.variables, clear=True)

    def make_bucket(self, name):
        http.put(f"{self.url}/{name}").raise_for_status()

    def client(self, bucket):
        return S3Store(bucket, config=self.variables, client_options={"allow_http": True})

    def clips(self, bucket):
        """The names of all its objects."""
        return [each["path"] for each in self.client(bucket).list().collect()]
