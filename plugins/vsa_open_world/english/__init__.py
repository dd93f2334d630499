"""English with words that no vocabulary lists."""
