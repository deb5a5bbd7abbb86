"""Check a shader's physics, and compare it with a reference.

The exit status is 1 if a check fails, and 2 if the checks could not be run.
"""

import argparse
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pbrpy
from pbrpy._base.files import as_text, replacing
from pbrpy.cli.check_page import Case, page, verdict
from pbrpy.cli.check_reference import CLASSES, reference_for
from pbrpy.cli.report import report
from pbrpy.glsl.uniforms import PRECISIONS
from pbrpy.languages import LANGUAGES
from pbrpy.models.cook_torrance import PRESETS
from pbrpy.models.model import Model
from pbrpy.models.stacks import values_of
from pbrpy.testing import DEFAULT_RTOL, CheckResult, approximations, run_checks, trial

_Model = TypeVar("_Model", bound=Model)

_WORDS = {"true": True, "false": False}
# The library's advice is written for Python.
_AS_OPTIONS: dict[str, Any] = {
    r"uniforms=\{'(.+?)': \.\.\.\}": r"-u \1=VALUE",
    r'\bcall="': '--call "',
    "give Shader includes_cosine=True": "pass --includes-cosine",
    "leave out includes_cosine=True": "leave out --includes-cosine",
    "give Shader sample= and pdf=": "pass --sample and --pdf",
    "sample= and pdf= go": "--sample and --pdf go",
    "vary=False": "--no-vary",
    r"accept=\[(.+?)\]": lambda found: "--accept " + re.sub("[' ]", "", found[1]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example: pbrpy check brdf.glsl -u albedo=0.9,0.5,0.2 -u metallic=1 "
        "-u roughness=0.4 --reference gltf --html report.html"
    )
    parser.add_argument(
        "shader", type=Path, help="a file of GLSL, HLSL, Slang or WGSL, or a .brdf file"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a report with pictures")
    parser.add_argument("--seed", type=int, default=0, help="for the inputs (default: 0)")
    parser.add_argument(
        "--no-vary",
        dest="vary",
        action="store_false",
        help="check only the roughness and metallic that are given",
    )

    shader = parser.add_argument_group("the shader")
    shader.add_argument("--language", choices=LANGUAGES, help="(default: by the file's suffix)")
    shader.add_argument(
        "--call",
        metavar="EXPRESSION",
        help="how to call it, over L, V, N, X, Y and the uniforms (default: BRDF(L, V, N, X, Y))",
    )
    shader.add_argument("--includes-cosine", action="store_true", help="it returns f times N.L")
    shader.add_argument(
        "--sample", metavar="EXPRESSION", help="its sampler: L from V, N, X, Y and a random vec3 U"
    )
    shader.add_argument("--pdf", metavar="EXPRESSION", help="the density with which it draws L")
    shader.add_argument(
        "--precision",
        choices=PRECISIONS,
        default="single",
        help="half makes it a failure if a phone's 16-bit floats break the shader",
    )
    shader.add_argument(
        "-u",
        "--uniform",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a uniform, or a name in --call: 0.5, 1,0.7,0.3, '#ffb54a', true, or for a sampler "
        "an image or a .npy file",
    )
    shader.add_argument(
        "-D",
        "--define",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="a macro, by default 1",
    )
    shader.add_argument(
        "-I",
        "--include-dir",
        action="append",
        default=[],
        metavar="DIR",
        help="a folder for #include",
    )

    reference = parser.add_argument_group(
        "the reference",
        "The model that the shader should match. A preset or a class takes its parameters from "
        "uniforms with names like its own, such as baseColor, u_albedo and metalness.",
    )
    reference.add_argument(
        "--reference",
        metavar="MODEL",
        help=f"a preset of CookTorrance ({', '.join(PRESETS)}), a class ({', '.join(CLASSES)}), "
        "or a file: a material, a measurement, or another shader that is called the same way",
    )
    reference.add_argument(
        "-r",
        "--reference-option",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a keyword of the model, with a value or a uniform's name: "
        "masking=smith_separable, diffuse=none, roughness=u_rough",
    )
    reference.add_argument(
        "--accept",
        type=lambda text: text.split(","),
        action="extend",
        default=[],
        metavar="NAME[,NAME]",
        help=f"approximations that the shader may make: {', '.join(approximations.NAMES)}",
    )
    reference.add_argument(
        "--rtol", type=float, default=DEFAULT_RTOL, help="relative error (default: %(default)s)"
    )
    reference.add_argument(
        "--min-cosine",
        type=float,
        default=trial.DEFAULT_MIN_COSINE,
        metavar="COSINE",
        help="compare no direction nearer the horizon (default: %(default)s)",
    )


def _for_a_shell(text: str) -> str:
    for python, option in _AS_OPTIONS.items():
        text = re.sub(python, option, text)
    return text


def run(arguments: argparse.Namespace) -> int:
    if arguments.html:
        _check_destination(arguments.html, arguments.shader)
    try:
        shader = _shader(arguments, arguments.shader)
        reference = _reference(arguments, shader)
    except (TypeError, ValueError) as error:  # Either is the command line's fault.
        raise ValueError(_for_a_shell(str(error))) from None

    facts = {"Shader": repr(shader)}
    if reference is not None:
        facts["Reference"] = repr(reference)
    facts["Device"] = pbrpy.current_device().name
    for subject, text in facts.items():
        report(subject, text)

    options = {
        name: getattr(arguments, name) for name in ("accept", "rtol", "min_cosine", "vary", "seed")
    }
    results = [
        replace(result, summary=_for_a_shell(result.summary), details=_for_a_shell(result.details))
        for result in run_checks(shader, reference, **options)
    ]
    _print_results(results)
    if arguments.html:
        source = as_text(arguments.shader.read_bytes())
        cases = _cases(shader, reference, arguments.vary)
        text = page(arguments.shader.name, facts, results, cases, source)
        arguments.html.parent.mkdir(parents=True, exist_ok=True)
        with replacing(arguments.html) as file:
            file.write(text.encode(errors="replace"))
        print(f"Wrote {arguments.html}")
    return int(not all(results))


def _check_destination(html: Path, shader: Path) -> None:
    # Swapped arguments, or a glob of shaders after --html, would otherwise overwrite a shader.
    if html.suffix.lower() not in (".html", ".htm") or html.resolve() == shader.resolve():
        raise ValueError(f"--html needs a file of its own that ends in .html, not {str(html)!r}")


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _value(text: str) -> Any:
    """A number, a tuple of them, a truth value, or else the text: a colour or an option."""
    try:
        numbers = tuple(map(float, text.strip("()").split(",")))
    except ValueError:
        return _WORDS.get(text.lower(), text)
    if len(numbers) > 1 and re.fullmatch(r"[\d(), ]+", text) and max(numbers) <= 255:
        return tuple(map(int, numbers))  # So that sRGB levels are refused, as they are in Python.
    return numbers if len(numbers) > 1 else numbers[0]


def _single(model: _Model) -> _Model:
    if model.shape:
        raise ValueError(f"a value has too many numbers in {model!r}")
    return model


def _shader(arguments: argparse.Namespace, path: Path) -> pbrpy.Shader:
    defines = (text.partition("=") for text in arguments.define)
    shader = pbrpy.Shader(
        path,
        language=arguments.language,
        call=arguments.call,
        includes_cosine=arguments.includes_cosine,
        sample=arguments.sample,
        pdf=arguments.pdf,
        precision=arguments.precision,
        defines={name: value if equals else 1 for name, equals, value in defines},
        include_dirs=arguments.include_dir,
        uniforms={name: _value(text) for name, text in arguments.uniform},
    )
    return _single(shader)


def _reference(arguments: argparse.Namespace, shader: pbrpy.Shader) -> Model | None:
    if not (arguments.reference or arguments.reference_option):
        if arguments.accept:
            raise ValueError("--accept needs a --reference to compare with")
        return None
    uniforms = {name: value.squeeze() for name, value in values_of(shader).items()}
    options = {name: uniforms.get(text, _value(text)) for name, text in arguments.reference_option}
    if getattr(options.get("base_color"), "shape", ()) == (4,):
        options["base_color"] = options["base_color"][:3]  # A vec4 has opacity too.
    name, as_shader = arguments.reference or "gltf", partial(_shader, arguments)
    return _single(reference_for(shader, name, options, as_shader))


def _cases(shader: Model, reference: Model | None, vary: bool) -> list[Case]:
    """The settings that the comparison tried, since a fault may show at only one of them."""
    models = [shader] if reference is None else [shader, reference]
    cases = []
    for variation in trial.variations(models, vary):
        label = trial.assignments(trial.keywords(shader, variation)) or "as given"
        varied = [model.replace(**trial.keywords(model, variation)) for model in models]
        cases.append(Case(label, *varied))
    return cases


def _print_results(results: Sequence[CheckResult]) -> None:
    width = max(len(result.name) for result in results)
    print()
    for result in results:
        status = "FAIL" if result.status == "fail" else result.status
        print(f"{status}  {result.name:<{width}}  {result.summary}")
    for result in results:
        if result.status == "fail" and result.details:
            print(f"\n{result.name}:\n{textwrap.indent(result.details, '  ')}")
    print(f"\n{verdict(results)}")
