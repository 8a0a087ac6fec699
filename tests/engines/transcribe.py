"""Prints what Whisper hears in each file of 16 kHz pcm, one to a line. It runs in a venv of its own."""

import sys

import numpy as np
from transformers import WhisperForConditionalGeneration, WhisperProcessor

MODEL = "openai/whisper-base"

processor, model = WhisperProcessor.from_pretrained(MODEL), WhisperForConditionalGeneration.from_pretrained(MODEL)
for file in sys.argv[1:]:
    heard = processor(np.fromfile(file, "<i2") / 32_768, sampling_rate=16_000, return_tensors="pt")
    print(processor.batch_decode(model.generate(heard.input_features, language="en"), skip_special_tokens=True)[0])
