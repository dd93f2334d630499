"""What runs that users have stored need: the line reader, and models that read cells."""
