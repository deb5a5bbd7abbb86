"""The GLSL that the MaterialX library generates for a surface shader, as a `Shader`."""

import re
from functools import cache

import MaterialX
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenShader

import pbrpy

# The application's part: one white light, and the point that is shaded.
_EDITS = {
    r"in VertexData(\s*{[^}]*}) vd;": r"struct VertexData\1; VertexData vd; vec3 toLight;",
    r"uniform (vec3 u_viewPosition)": r"\1",
    r"out (vec4 out1;)": r"\1",
    r"(void sampleLightSource[^{]*{)[^}]*": r"\1 result = lightshader(vec3(1), toLight);",
    r"u_lightData\[activeLightIndex\]": "LightData(0)",
    r"(u_numActiveLightSources =) 0": r"\1 1",
    r"if \(u_refractionTwoSided\)": "if (false)",
    # It estimates curvature from the next pixel, which a BRDF has not.
    r"(vec3 sss =)[^;]*": r"\1 color * max(dot(N, L), 0.0) * M_PI_INV",
    r"void main\(\)": "void shade()",
}
_BRDF = """
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    vd.normalWorld = N; vd.tangentWorld = X; vd.positionWorld = vec3(0);
    u_viewPosition = V; toLight = L;
    shade();
    return out1.rgb / abs(dot(N, L));
}
"""


@cache
def definitions():
    document = MaterialX.createDocument()
    folders = MaterialX.getDefaultDataLibraryFolders()
    MaterialX.loadLibraries(folders, MaterialX.getDefaultDataSearchPath(), document)
    return document


def generate(node):
    generator = PyMaterialXGenGlsl.GlslShaderGenerator.create()
    context = PyMaterialXGenShader.GenContext(generator)
    context.registerSourceCodeSearchPath(MaterialX.getDefaultDataSearchPath())
    options = context.getOptions()
    options.hwSpecularEnvironmentMethod = PyMaterialXGenShader.SPECULAR_ENVIRONMENT_NONE
    return generator.generate("S", node, context).getSourceCode("pixel")


@cache
def shader(category):
    """Its uniforms are the node's inputs."""
    document = MaterialX.createDocument()
    document.setDataLibrary(definitions())
    source = generate(document.addNode(category, "S", "surfaceshader"))
    for pattern, replacement in _EDITS.items():
        source, count = re.subn(pattern, replacement, source)
        assert count == 1, pattern
    return pbrpy.Shader(source + _BRDF)
