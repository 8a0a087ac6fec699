"""From plain text, Markdown or HTML to the sentences that are spoken."""
