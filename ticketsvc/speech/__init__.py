"""From a segment to its audio: cache, budget, queue and delivery."""
