"""Triangle meshes, their files, and the form in which they are drawn."""
