"""The threads on which FFmpeg works: not the loop's own pool, where it would hold up the host application's work."""

import os
from concurrent.futures import ThreadPoolExecutor

THREADS = ThreadPoolExecutor(min(4, os.cpu_count() or 1), "audio")
