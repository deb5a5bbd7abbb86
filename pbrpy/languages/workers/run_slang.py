"""Compiles HLSL or Slang through the C interface of the Slang compiler's library."""

import ctypes
import json
import os
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

_LANGUAGES = {"slang": 1, "hlsl": 2}
_FRAGMENT = 5
_MODIFIERS = {"inout": 10, "out": 9}


class Pointer(c_void_p):
    """ctypes turns a plain c_void_p into an int, which the next call would cut to 32 bits."""


class Compiler:
    def __init__(self, library: str) -> None:
        self._library = ctypes.CDLL(library)

    def __call__(self, name: str, *arguments: object, gives: Any = Pointer) -> Any:
        function = self._library[f"sp{name}"]
        function.restype = gives
        result = function(*arguments)
        return (result or b"").decode(errors="replace") if gives is c_char_p else result

    def items(self, count: str, item: str, owner: Pointer) -> list[Pointer]:
        return [self(item, owner, i) for i in range(self(count, owner, gives=c_int))]

    def blob(self, name: str, *arguments: object) -> str:
        """From a function whose last parameter is an ISlangBlob**."""
        blob = Pointer()
        self(name, *arguments, byref(blob))
        methods = ctypes.cast(blob, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
        start, size = (ctypes.CFUNCTYPE(c_size_t, Pointer)(methods[i])(blob) for i in (3, 4))
        return ctypes.string_at(start, size).decode(errors="replace").rstrip("\0")


def _functions(sp: Compiler, reflection: Pointer) -> list[str]:
    entry = sp(
        "ReflectionEntryPoint_getFunction", sp("Reflection_getEntryPointByIndex", reflection, 0)
    )
    module = sp("ReflectionDecl_getParent", sp("ReflectionFunction_asDecl", entry))
    declared = sp.items("ReflectionDecl_getChildrenCount", "ReflectionDecl_getChild", module)
    functions = [sp("ReflectionDecl_castToFunction", child) for child in declared]
    return [sp("ReflectionFunction_GetName", f, gives=c_char_p) for f in functions if f]


def _signature(sp: Compiler, function: Pointer) -> tuple[str, list[tuple[str, str, str]]]:
    parameters = []
    for p in sp.items(
        "ReflectionFunction_GetParameterCount", "ReflectionFunction_GetParameter", function
    ):
        found = (
            w for w, code in _MODIFIERS.items() if sp("ReflectionVariable_FindModifier", p, code)
        )
        kind = sp.blob("ReflectionType_GetFullName", sp("ReflectionVariable_GetType", p))
        parameters.append(
            (sp("ReflectionVariable_GetName", p, gives=c_char_p), kind, next(found, "in"))
        )
    result = sp("ReflectionFunction_GetResultType", function)
    return sp.blob("ReflectionType_GetFullName", result), parameters


def _overloads(sp: Compiler, reflection: Pointer, name: str) -> list[Pointer]:
    function = sp("Reflection_FindFunctionByName", reflection, name.encode())
    if function and sp("ReflectionFunction_isOverloaded", function, gives=ctypes.c_bool):
        return sp.items(
            "ReflectionFunction_getOverloadCount", "ReflectionFunction_getOverload", function
        )
    return [function] if function else []


def answer(
    library: str,
    language: str,
    path: str,
    text: str,
    entry: str,
    options: list[str],
    functions: list[str],
) -> dict[str, object]:
    sp = Compiler(library)
    request = sp("CreateCompileRequest", sp("CreateSession", None))
    arguments = (c_char_p * len(options))(*map(os.fsencode, options))
    failed = sp("ProcessCommandLineArguments", request, arguments, len(options), gives=c_int) < 0
    if not failed:
        unit = sp("AddTranslationUnit", request, _LANGUAGES[language], b"pbr_source", gives=c_int)
        sp(
            "AddTranslationUnitSourceString",
            request,
            unit,
            os.fsencode(path),
            text.encode(errors="replace"),
        )
        sp("AddEntryPoint", request, unit, entry.encode(), _FRAGMENT)
        failed = sp("Compile", request, gives=c_int) < 0
    if failed:
        return {"log": sp("GetDiagnosticOutput", request, gives=c_char_p)}
    reflection = sp("GetReflection", request)
    return {
        "code": sp.blob("GetTargetCodeBlob", request, 0),
        "parameters": json.loads(sp.blob("Reflection_ToJson", reflection, request)).get(
            "parameters", []
        ),
        "functions": _functions(sp, reflection),
        "overloads": [
            [_signature(sp, f) for f in _overloads(sp, reflection, name)] for name in functions
        ],
    }


if __name__ == "__main__":
    print("\n" + json.dumps(answer(**json.load(sys.stdin))))
