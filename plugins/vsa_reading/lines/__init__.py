"""Generated lines of arithmetic: what they say, who writes them, and on what paper."""
