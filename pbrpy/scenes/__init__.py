"""Cameras, lights, and scenes that place meshes among them."""
