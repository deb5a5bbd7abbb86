"""Write a lookup table for an engine, and print its axes.

The file's name chooses the format: .exr, .png (16 bits, linear), .h (a C header) or .npy.
"""

import argparse
from pathlib import Path

from pbrpy import Environment, bake
from pbrpy._base import schema
from pbrpy.bake import check_suffix
from pbrpy.cli.report import report

_TABLES = {
    "dfg": "the split-sum table of specular albedo",
    "prefiltered": "an environment's levels of roughness, as FILE_0, FILE_1 and so on",
    "irradiance": "an environment's irradiance",
    "sh": "an environment's nine spherical harmonics",
}
_SKIES = "studio (default), outdoor, white or a panorama"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: pbrpy bake dfg --masking schlick_ibl -o dfg.exr"
    kinds = parser.add_subparsers(dest="table", required=True, title="tables")
    adders = {}
    for name, summary in _TABLES.items():
        add = adders[name] = kinds.add_parser(name, help=summary, description=summary).add_argument
        add("-o", "--output", type=Path, required=True, metavar="FILE", help=".exr, .png, .h, .npy")
        add("--clip", action="store_true", help="let PNG clip values outside 0 to 1")
        if name != "dfg":
            add("environment", nargs="?", default="studio", metavar="NAME|FILE", help=_SKIES)
            add("--rotation", type=float, default=0.0, metavar="DEGREES", help="about +Y")
            add("--intensity", type=float, default=1.0, help="multiplies the radiance")
    for name, rows in (("dfg", 128), ("prefiltered", 256), ("irradiance", 32)):
        adders[name]("--size", type=int, default=rows, metavar="N", help=f"rows (default: {rows})")
    for option in ("masking", "distribution"):
        choices = schema.OPTIONS[option]
        usual = choices[0]
        adders["dfg"](f"--{option}", choices=choices, default=usual, help=f"(default: {usual})")
    adders["dfg"]("--multiscatter", action="store_true", help="store bias and scale + bias")
    adders["dfg"]("--sheen", action="store_true", help="add the sheen's albedo in blue")
    adders["prefiltered"]("--levels", type=int, default=6, metavar="N", help="(default: 6)")
    adders["sh"]("--irradiance", action="store_true", help="of irradiance, not of radiance")


def _tables(given: argparse.Namespace) -> dict[Path, bake.Table]:
    path: Path = given.output
    if given.table == "dfg":
        options = ("masking", "distribution", "multiscatter", "sheen")
        return {path: bake.dfg(given.size, **{name: getattr(given, name) for name in options})}
    sky = Environment(given.environment, rotation=given.rotation, intensity=given.intensity)
    if given.table == "irradiance":
        paths = {path: bake.irradiance(sky, given.size)}
    elif given.table == "sh":
        paths = {path: bake.spherical_harmonics(sky, irradiance=given.irradiance)}
    else:
        levels = bake.prefiltered(sky, given.size, levels=given.levels)
        paths = {path.with_stem(f"{path.stem}_{k}"): level for k, level in enumerate(levels)}
    source = Path(given.environment)
    if source.exists() and any(path.exists() and path.samefile(source) for path in paths):
        raise ValueError(f"the output would replace the environment, {source}")
    return paths


def run(arguments: argparse.Namespace) -> int:
    check_suffix(arguments.output)
    for path, table in _tables(arguments).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        table.save(path, clip=arguments.clip)
        report("Wrote", f"{path}\n{table.description}")
    return 0
