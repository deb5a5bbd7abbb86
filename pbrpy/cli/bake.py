"""Write a lookup table for an engine, and print its axes.

The file's name chooses the format: .exr, .png (16 bits, linear), .ktx2, .dds, .h (a C header) or
.npy. An environment is a cube map in .ktx2 and .dds, and a panorama in the others.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path

from pbrpy import Environment, bake
from pbrpy._base import schema
from pbrpy.bake import CONTAINERS, SUFFIXES, check_suffix
from pbrpy.cli.report import report

_TABLES = {
    "dfg": "the split-sum table of specular albedo",
    "prefiltered": "an environment's levels of roughness, as mip levels or FILE_0, FILE_1 and on",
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
        add("-o", "--output", type=Path, required=True, metavar="FILE", help=", ".join(SUFFIXES))
        add("--clip", action="store_true", help="clip to 1 in PNG, and to float16 in KTX2 and DDS")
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
    for name in ("prefiltered", "irradiance"):
        adders[name](
            "--cube",
            action=argparse.BooleanOptionalAction,
            help="a cube map, with faces of that many rows (default: in .ktx2 and .dds)",
        )
    adders["prefiltered"]("--levels", type=int, default=6, metavar="N", help="(default: 6)")
    adders["sh"]("--irradiance", action="store_true", help="of irradiance, not of radiance")


def _tables(given: argparse.Namespace) -> Mapping[Path, bake.Table | bake.Levels]:
    path: Path = given.output
    if given.table == "dfg":
        options = ("masking", "distribution", "multiscatter", "sheen")
        return {path: bake.dfg(given.size, **{name: getattr(given, name) for name in options})}
    sky = Environment(given.environment, rotation=given.rotation, intensity=given.intensity)
    cube = getattr(given, "cube", None)
    cube = check_suffix(path) in CONTAINERS if cube is None else cube
    paths: Mapping[Path, bake.Table | bake.Levels]
    if given.table == "irradiance":
        paths = {path: bake.irradiance(sky, given.size, cube=cube)}
    elif given.table == "sh":
        paths = {path: bake.spherical_harmonics(sky, irradiance=given.irradiance)}
    else:
        paths = bake.prefiltered(sky, given.size, levels=given.levels, cube=cube).files(path)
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
