"""The recognisers and YOLOv1."""
