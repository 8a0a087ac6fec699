"""Text that a backend chose, spoken as it is heard, stored by the sentence and served through links.

`library` puts the parts together.

    Text in        request -> publisher; for text that is still being written, open_readings and text_feeder
    A link         signer -> cache -> contents, this instance's copy of one version; listeners ends requests on it
    Audio out      stored_audio if it is all there, and otherwise streams
    New speech     streams and preparing -> recorder, within the limiter -> sentence_task -> clip_store -> bucket
    Afterwards     catalog says how each reading stands, and cleanup deletes

A clip is the mp3 of one sentence. A hold lets only one instance speak it.
"""
