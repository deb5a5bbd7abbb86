"""Users' GLSL: reading it, finding and filling its uniforms, and running it.

`source` reads the files, `preprocessor` makes tokens of them, and `declarations` cuts those into
functions, structs and variables. A `Unit` writes out the ones that a call reaches. The driver
compiles them, and says which uniforms are read, what they hold, and what their defaults are.
"""
