"""From plain text, Markdown or HTML to the sentences that are spoken.

    Source ─> Reader ─> Page ─> Flow ─> Writer ─> Splitter ─> Sentence

`Script` drives these as the input arrives. A reader takes its markup apart, `Page` decides which elements are heard,
and `Flow` sets their text down. `Writer` applies the rules in prose/, and `Splitter` finds where sentences end. Plain
text goes straight from its reader to the writer.
"""
