"""The GL context, and draws on it. It knows nothing of models or scenes."""
