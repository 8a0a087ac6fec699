"""A limit on concurrency that each app, address or reading has to itself."""

import asyncio
from weakref import WeakValueDictionary


class KeyedSemaphore:
    """A semaphore for each key, which exists only while it is in use."""

    def __init__(self, places: int = 1) -> None:
        self._places = places
        self._semaphores: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    def __getitem__(self, key: object) -> asyncio.Semaphore:
        return self._semaphores.setdefault(key, asyncio.Semaphore(self._places))
