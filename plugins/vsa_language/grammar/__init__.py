"""The `grammar` parser: words -> `lexer` -> tokens -> `readings` -> trees -> `meaning`."""
