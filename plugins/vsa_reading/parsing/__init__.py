"""From symbols and their places to trees. What a line comes to plays no part in it."""
