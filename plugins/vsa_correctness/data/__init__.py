"""Equations, particles and the images drawn from them."""
