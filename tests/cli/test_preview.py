import json

import pytest
from PIL import Image

from examples import preview_library


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "paints.csv").write_text("name,base_color,roughness\nred,#ff0000,0.3\n")
    return tmp_path / "paints.csv"


def test_options_reach_the_picture(command, tmp_path):
    options = "--size 40x20 --background blue --format webp --device 0 -j 2 --progress"
    result = command("preview", "paints.csv", "-o", "out", *options.split())
    assert result.returncode == 0, result.stderr
    assert "1 rendered, 0 unchanged, 0 failed" in result.stdout
    assert "1/1" in result.stderr
    with Image.open(tmp_path / "out/red.webp") as image:
        assert (image.size, image.getpixel((0, 0))[:3]) == ((40, 20), (0, 0, 255))
    assert json.loads((tmp_path / "out/manifest.json").read_text())["settings"]["backend"] == "gl"


def test_a_bad_row_gives_status_1_and_the_rest_go_on(command, table, tmp_path):
    table.write_text(table.read_text() + "odd,#00ff00,7\nblue,#0000ff,0.5\n")
    result = command("preview", ".", "-o", "out", "--size", "16")
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith("odd ")
    assert "roughness" in line
    assert {path.name for path in tmp_path.glob("out/*.png")} == {"red.png", "blue.png"}


def test_a_missing_driver_is_one_error_with_status_2(command, no_driver):
    result = command("preview", "paints.csv", "-o", "out", "--backend", "gl", **no_driver)
    assert result.returncode == 2
    assert result.stderr.startswith("pbrpy preview: error: OpenGL is not available")


def test_the_demo_library_previews_whole(tmp_path, capsys):
    assert preview_library.main(tmp_path) == 0
    assert "14 rendered, 0 unchanged, 0 failed (" in capsys.readouterr().out
    assert (tmp_path / "previews/index.html").read_text().count('<figure class="complete">') == 14
