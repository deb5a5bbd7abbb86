"""Users' GLSL: reading it, finding and filling its uniforms, and running it.

The driver is the only preprocessor. What pbrpy needs to know of `#if` or of types, it asks.
"""
