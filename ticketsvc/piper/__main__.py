"""`python -m ticketsvc.piper NAME,NAME` fetches voices ahead of the service's start, as when an image is built."""

import sys

from ticketsvc.errors import SetupError
from ticketsvc.piper.files import fetch_voice

try:
    for name in " ".join(sys.argv[1:]).replace(",", " ").split():
        print(fetch_voice(name).model)
except SetupError as error:
    sys.exit(f"ticketsvc: {error}")
