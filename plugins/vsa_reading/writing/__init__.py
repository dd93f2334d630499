"""Generates the handwriting and print that the reader learns from."""
