"""From a photograph to its ink, and from the symbols on it to its exercises."""
