"""Writes the text of small USD prims."""


def mesh(name="M", body="", metadata=""):
    """Two triangles of a unit square."""
    return f"""def Mesh "{name}" ({metadata}) {{
        point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
        int[] faceVertexCounts = [3, 3]
        int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
        {body}
    }}\n"""


def material(name, inputs, shaders="", kind="UsdPreviewSurface", context=""):
    return f"""def Material "{name}" {{
        token outputs:{context}surface.connect = </{name}/S.outputs:surface>
        def Shader "S" {{
            uniform token info:id = "{kind}"
            token outputs:surface
            {inputs}
        }}
        {shaders}
    }}\n"""


def textured(file):
    return material(
        "Wood",
        """color3f inputs:diffuseColor.connect = </Wood/T.outputs:rgb>
        float inputs:roughness.connect = </Wood/T.outputs:g>""",
        f"""def Shader "T" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @{file}@
            token inputs:sourceColorSpace = "raw"
            token inputs:wrapS = "mirror"
            float2 inputs:st.connect = </Wood/P.outputs:result>
            float3 outputs:rgb
            float outputs:g
        }}
        def Shader "P" {{
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname = "map1"
            float2 outputs:result
        }}""",
    )


def moved(x):
    return f"""double3 xformOp:translate = ({x}, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]\n"""
