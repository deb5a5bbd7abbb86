"""The report of `pbrpy check`: one HTML page with no script, that needs no other file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import pbrpy
from pbrpy.cli import check_figures as figures
from pbrpy.cli.check_style import STYLE
from pbrpy.models.model import Model
from pbrpy.testing import CheckResult, Fault


class Case(NamedTuple):
    """One setting of the uniforms."""

    label: str
    shader: Model
    reference: Model | None = None


def verdict(results: Sequence[CheckResult]) -> str:
    count = Counter[str](result.status for result in results)
    words = {"fail": "failed", "pass": "passed", "note": "noted"}
    return ", ".join(f"{count[status]} {word}" for status, word in words.items() if count[status])


def _row(result: CheckResult) -> str:
    text = escape(result.summary)
    if result.details:
        state = " open" if result.status == "fail" else ""
        text = (
            f"<details{state}><summary>{text}</summary>"
            f"<pre>{escape(result.details)}</pre></details>"
        )
    return (
        f'<tr><td><span class="status {result.status}">{result.status}</span></td>'
        f'<th scope="row">{escape(result.name)}</th><td>{text}</td></tr>'
    )


def _pictures(case: Case) -> str:
    linear = figures.render_sphere(case.shader)
    shown = {"Shader": figures.sphere(linear)}
    models = {"shader": case.shader}
    if case.reference is not None:
        expected = figures.render_sphere(case.reference)
        shown["Reference"] = figures.sphere(expected)
        shown["Difference"] = figures.difference(linear, expected)
        models["reference"] = case.reference
    angles = " and ".join(f"−{angle}°" for angle in figures.VIEW_ANGLES)
    shown[f"f, seen from {angles}"] = figures.lobe_plot(models)
    shown["Albedo"] = figures.albedo_plot(models)
    cells = "".join(
        f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"
        for caption, picture in shown.items()
    )
    return f'<section><h3>{escape(case.label)}</h3><div class="figures">{cells}</div></section>'


def _terms(faults: Sequence[Fault]) -> str:
    cells = "".join(
        f"<figure>{figures.term_plot(fault.curve)}<figcaption>"
        f"In {escape(str(fault.place)) or 'the BRDF'}</figcaption></figure>"
        for fault in faults
        if fault.curve is not None
    )
    keys = '<li class="key-shader">shader</li><li class="key-reference">reference</li>'
    heading = f'<h2>Terms that differ</h2><ul class="legend">{keys}</ul>'
    return f'{heading}<div class="figures terms">{cells}</div>' if cells else ""


def _gallery(cases: Sequence[Case]) -> str:
    keys = {"shader": "shader", "limit": "all light reflected", "broken": "NaN, infinite, negative"}
    if cases[0].reference is not None:
        full = f"{figures.FULL_DIFFERENCE:.0%}"
        keys = {"shader": "", "reference": "reference", **keys}
        keys |= {"brighter": f"{full} brighter or more", "darker": f"{full} darker or more"}
    legend = "".join(f'<li class="key-{style}">{text}</li>' for style, text in keys.items())
    return f'<ul class="legend">{legend}</ul>{"".join(map(_pictures, cases))}'


def page(
    title: str,
    facts: Mapping[str, str],
    results: Sequence[CheckResult],
    cases: Sequence[Case],
    source: str,
) -> str:
    status = "pass" if all(results) else "fail"
    listed = "".join(f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in facts.items())
    lines = "".join(f"<span>{escape(line)}\n</span>" for line in source.rstrip().split("\n"))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}: {verdict(results)}</title>
<style>{STYLE}</style>
<main>
<header><h1>{escape(title)}</h1><p class="status {status}">{verdict(results)}</p></header>
<dl>{listed}</dl>
<h2>Checks</h2>
<table>{"".join(map(_row, results))}</table>
{_terms([fault for result in results for fault in result.faults])}
<h2>Pictures</h2>
{_gallery(cases)}
<h2>Source</h2>
<pre class="source">{lines}</pre>
<footer>Written by pbrpy {pbrpy.__version__}</footer>
</main>
</html>
"""
