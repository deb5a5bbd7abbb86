"""The reflectance models."""
