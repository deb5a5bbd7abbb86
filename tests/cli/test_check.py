import base64
import io
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.cli import main

pytestmark = pytest.mark.unsanitized

MATTE = """
uniform vec3 u_albedo = vec3(0.5);
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    return %s;
}
"""
LAMBERT = MATTE % "u_albedo / 3.14159265"
AS_LAMBERT = "-r", "balance=0"

# Walter et al. 2007 and Heitz 2014, as an engine would have them, for a metal.
METAL = """
vec3 shade(vec3 n, vec3 v, vec3 l, vec3 f0, float r) {
    float nv = dot(n, v), nl = dot(n, l), a2 = pow(max(r, FLOOR), 4.0);
    if (nv <= 0.0 || nl <= 0.0) return vec3(0.0);
    vec3 h = normalize(v + l), across = cross(n, h);
    float d = dot(across, across) + a2 * dot(n, h) * dot(n, h);
    float g1v = nv + sqrt(mix(nv * nv, 1.0, a2)), g1l = nl + sqrt(mix(nl * nl, 1.0, a2));
    vec3 f = mix(f0, vec3(1.0), pow(max(1.0 - dot(v, h), 0.0), 5.0));
    return a2 / (3.14159265 * d * d) / (g1v * g1l) * f * nl;
}
"""
CALL_METAL = (
    *("--call", "shade(N, V, L, tint, roughness)", "--includes-cosine"),
    *("-u", "tint=#ffb54a", "-u", "roughness=0.4", "-r", "base_color=tint", "-r", "metallic=1"),
)
SEPARABLE = "-r", "masking=smith_separable"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Check source as a file in an empty folder, and return the status and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(source, *options, name="brdf.glsl"):
        Path(name).write_text(source)
        try:
            status = main(["check", name, *options])
        except SystemExit as usage:
            status = usage.code
        return status, *capsys.readouterr()

    return run


def table_of(output):
    rows = (line.split() for line in output.splitlines() if line[:4] in ("pass", "note", "FAIL"))
    return {row[1]: row[0] for row in rows}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]

    def pictures(self):
        encoded = (img["src"].removeprefix("data:image/png;base64,") for img in self.all("img"))
        return [np.asarray(Image.open(io.BytesIO(base64.b64decode(text)))) for text in encoded]


def centre(picture):
    return picture[len(picture) // 2, len(picture) // 2, :3].astype(int)


def test_a_sound_shader_passes(command, tmp_path):
    (tmp_path / "brdf.glsl").write_text(LAMBERT)
    result = command("check", "brdf.glsl")
    assert (result.returncode, result.stderr) == (0, "")
    checks = "finite", "reciprocal", "energy"
    assert table_of(result.stdout) == dict.fromkeys(checks, "pass") | {"sampling": "note"}
    assert [path.name for path in tmp_path.iterdir()] == ["brdf.glsl"]


def test_a_table_a_sampler_and_half_precision(command, tmp_path):
    np.save(tmp_path / "grey.npy", np.full((2, 2), 0.25))
    (tmp_path / "brdf.glsl").write_text("uniform sampler2D table;")
    around = "sin(6.2831853 * U.y + vec2(0, 1.5707963))"
    draw = f"mat3(X, Y, N) * vec3(sqrt(U.x) * {around}, sqrt(1.0 - U.x))"
    options = ["--call", "texture(table, V.xy)", "-u", "table=grey.npy", "--precision", "half"]
    result = command("check", "brdf.glsl", *options, "--sample", draw, "--pdf", "dot(N, L)")
    assert table_of(result.stdout).items() >= {("precision", "pass"), ("sampling", "FAIL")}
    assert "not normalised: it is too large by π" in result.stdout


def test_a_failed_check_gives_status_1_and_its_details(check):
    status, output, _ = check(MATTE % "u_albedo")
    assert status == 1
    assert table_of(output)["energy"] == "FAIL"
    assert "reproduce:" in output


def test_the_reference_follows_the_uniforms(check):
    status, output, _ = check(LAMBERT, "-u", "u_albedo=0.1,0.2,0.3", *AS_LAMBERT)
    assert (status, table_of(output)["matches"]) == (0, "pass")
    assert "CookTorrance(base_color=(0.1, 0.2, 0.3)" in output


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["lambert"], "Lambert("),
        (["Material", "-r", "specular=0", "-r", "layering=gltf"], "Material("),
        (["OpenPBR", "-r", "specular_weight=0"], "OpenPBR("),
        (["matte.json"], "Material("),
        (["other.glsl"], "Shader('other.glsl'"),
    ],
    ids=str,
)
def test_the_reference_may_be_any_model_or_a_file(check, options, shown):
    pbrpy.Material(0.5, specular=0, layering="gltf").save("matte.json")
    Path("other.glsl").write_text(MATTE % "u_albedo * 0.31830989")
    status, output, _ = check(LAMBERT, "--reference", *options)
    assert (status, table_of(output)["matches"]) == (0, "pass")
    assert shown in output.partition("Reference")[2]


def test_the_report_plots_the_faulty_term(check):
    source = METAL.replace("0.0), 5.0)", "0.0), 3.5)")
    check(source, *CALL_METAL, "-DFLOOR=0.01", *SEPARABLE, "--no-vary", "--html", "report.html")
    page = Page("report.html")
    assert "In the specular lobe's Fresnel term F" in page.text
    shader, reference = (path["d"] for path in page.all("path") if "dots" in path["class"])
    assert shader != reference
    assert shader.count("M") == reference.count("M") > 50


def test_an_engines_function_matches_its_own_terms_and_no_others(check):
    assert check(METAL, *CALL_METAL, "-DFLOOR=0.01", *SEPARABLE)[0] == 0
    status, output, _ = check(METAL, *CALL_METAL, "-DFLOOR=0.01", "--reference", "unreal")
    assert (status, table_of(output)["matches"]) == (1, "FAIL")
    assert "masking='smith_separable'" in output


def test_no_vary_keeps_to_the_given_roughness(check):
    clamped = *CALL_METAL, "-DFLOOR=0.2", *SEPARABLE
    assert check(METAL, *clamped)[0] == 1
    assert check(METAL, *clamped, "--no-vary")[0] == 0


def test_an_epsilon_is_accepted_by_the_option_that_the_advice_names(check):
    source = METAL.replace("(g1v * g1l)", "(g1v * g1l) * nv * nl / (nv * nl + 2.5e-5)")
    options = *CALL_METAL, "-DFLOOR=0.01", *SEPARABLE
    status, output, _ = check(source, *options)
    assert status == 1
    assert "--accept learnopengl_epsilon" in output
    assert check(source, *options, "--accept", "learnopengl_epsilon")[0] == 0
    assert check(source, *options, "--accept", "v_epsilon,hammon_visibility")[0] == 1
    assert check(source, *options, "--min-cosine", "0.2")[0] == 0
    assert check(source, *options, "--min-cosine", "0.06", "--rtol", "0.01")[0] == 0


def test_advice_names_options_and_not_keywords(check):
    assert '--call "shade(' in check(METAL, "-DFLOOR=0.01")[2]
    assert "-u u_albedo=VALUE" in check(LAMBERT.replace(" = vec3(0.5)", ""))[2]
    assert "pass --includes-cosine" in check(MATTE % "u_albedo / 4.0 * max(dot(N, L), 0.0)")[1]


def test_includes_flags_and_truth_values(check):
    Path("lib").mkdir()
    Path("lib/pi.glsl").write_text("#if WITH_PI\nconst float PI = 3.14159265;\n#endif\n")
    source = '#include "pi.glsl"\nuniform bool divide;' + MATTE % "u_albedo / (divide ? PI : 1.0)"
    assert check(source, "-Ilib", "-DWITH_PI", "-u", "divide=true")[0] == 0
    assert check(source, "-Ilib", "-DWITH_PI", "-u", "divide=false")[0] == 1


def test_a_brdf_files_defaults_reach_the_reference(check):
    body = LAMBERT.replace("uniform vec3 u_albedo = vec3(0.5);", "").replace("u_albedo", "albedo")
    source = (
        "analytic\n::begin parameters\ncolor albedo 0.25 0.5 0.75\n::end parameters\n"
        f"::begin shader\n{body}\n::end shader\n"
    )
    status, output, _ = check(source, *AS_LAMBERT, name="matte.brdf")
    assert (status, table_of(output)["matches"]) == (0, "pass")


def test_a_compile_error_shows_the_file_line_and_text(check):
    status, output, error = check(MATTE % "undeclared_thing")
    assert (status, output) == (2, "")
    assert "brdf.glsl:4" in error
    assert "return undeclared_thing;" in error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-u", "u_albedo"], "NAME=VALUE"),
        (["-u", "albedo=1"], "u_albedo"),
        (["-u", "u_albedo=1,2"], "u_albedo"),
        (["-u", "u_albedo=nonsense"], "nonsense"),
        (["-u", "u_albedo=nan"], "u_albedo"),
        (["-D", "1x"], "macro"),
        (["--call", "missing(L)"], "missing"),
        (["--reference", "unity"], "filament"),
        (["-r", "maskng=v_cavity"], "masking"),
        (["-r", "masking=smith"], "smith_separable"),
        (["-r", "roughness=0.1,0.2"], "too many numbers"),
        (["-r", "roughness=rough"], "roughness"),
        (["--seed", "-1"], "seed"),
        (["--accept", "v_epsilon"], "--reference"),
        (["--reference", "Lambert", "--accept", "hammon"], "hammon_visibility"),
        (["--reference", "OpenPBR", "-r", "clearcoat=1"], "coat_weight"),
        (["--html", "brdf.glsl"], ".html"),
        (["--html", "brdf.glsl/report.html"], "brdf.glsl"),
    ],
    ids=str,
)
def test_bad_arguments_give_status_2_and_name_the_cause(check, options, message):
    status, _, error = check(LAMBERT, *options)
    assert status == 2
    assert message in error.partition("error:")[2]
    assert Path("brdf.glsl").read_text() == LAMBERT


def test_a_missing_file_or_driver_is_not_a_failed_check(command, tmp_path, no_driver):
    missing = command("check", "brdf.glsl")
    (tmp_path / "brdf.glsl").write_text(LAMBERT)
    no_gl = command("check", "brdf.glsl", **no_driver)
    for result, cause in (missing, "brdf.glsl"), (no_gl, "OpenGL is not available"):
        assert result.returncode == 2
        assert result.stderr.startswith("pbrpy check: error:")
        assert cause in result.stderr


def test_the_report_holds_its_pictures_and_the_diagnosis(check):
    status, *_ = check(MATTE % "u_albedo", *AS_LAMBERT, "--html", "out/report.html")
    page = Page("out/report.html")
    assert status == 1
    assert "too bright by π" in page.text
    assert [path.name for path in Path("out").iterdir()] == ["report.html"]
    links = [a[key] for _, a in page.elements for key in ("src", "href") if key in a]
    assert all(link.startswith("data:") for link in links)
    shader, reference, difference = map(centre, page.pictures())
    assert (shader > reference).all()
    assert difference[0] > difference[2] + 100  # Orange, for brighter.
    assert len(page.all("svg")) == 2


def test_the_report_pictures_each_setting_that_was_compared(check):
    check(METAL, *CALL_METAL, "-DFLOOR=0.01", *SEPARABLE, "--html", "report.html")
    page = Page("report.html")
    assert "roughness=0.05" in page.text
    assert len(page.pictures()) == 3 * len(page.all("section")) > 3
    assert np.ptp(centre(page.pictures()[2])) < 20  # Grey, for no difference.


@pytest.mark.parametrize("value", ["0.0", "-1.0", "sqrt(-u_albedo.x)", "1.0 / (u_albedo.x - 0.5)"])
def test_a_broken_shader_still_gets_a_report(check, value):
    status, *_ = check(MATTE % f"vec3({value})", *AS_LAMBERT, "--html", "report.html")
    page = Page("report.html")
    assert status == 1
    assert centre(page.pictures()[0]).tolist() == ([0, 0, 0] if value == "0.0" else [255, 0, 255])
    assert not [path for path in page.all("path") if "n" in path["d"]]  # Neither nan nor inf.


def test_the_users_text_stays_text(check):
    markup = "</pre><script>alert('&amp;')</script>"
    name = "<marquee>.glsl"
    call = "--call", "BRDF(L, V, N, X, Y) * float(0.0<L.x||0.0>=L.x)"
    check(f"// {markup}" + MATTE % "u_albedo", *call, "--html", "report.html", name=name)
    page = Page("report.html")
    assert not page.all("script") + page.all("marquee")
    assert markup in page.text
    assert call[1] in page.text
    assert page.text.count(name) >= 4  # The title, the heading, the shader and a failure's details.
