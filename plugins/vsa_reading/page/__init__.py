"""From a photograph to strips of ink, one for each line of writing."""
