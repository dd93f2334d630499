"""The `seq2seq` parser, and the `parser` model that trains it."""
