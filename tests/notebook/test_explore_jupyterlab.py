"""The explorer in real JupyterLab, under headless Chromium."""

import base64
import io
import json
import os
import re
import secrets
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import pbrpy
from tests.browser import LOOPBACK_ONLY, chromium

pytestmark = pytest.mark.unsanitized

PATIENCE = 180  # seconds; every wait ends as soon as its condition holds

CELL = """
import pbrpy
pbrpy.explore(pbrpy.CookTorrance((1.0, 0.71, 0.29), metallic=1.0, roughness=0.3), size=288)
""".strip()


# Its frames wait while the file "hold" exists.
SLOW_CELL = """
import os, time, pbrpy
def slow(n, v, l, gain):
    while os.path.exists("hold"):
        time.sleep(0.02)
    print(gain[0], file=log, flush=True)
    return gain
log = open("drawn.txt", "w")
pbrpy.explore(pbrpy.Function(slow, gain=0.0), size=16, environment=None)
""".strip()


def write_notebook(path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [cell | {"id": "a", "source": CELL}, cell | {"id": "b", "source": SLOW_CELL}],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    }
    path.write_text(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}))


def address_of(server, log, runtime):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for file in runtime.glob("jpserver-*.json"):
            if port := re.search(r'"port": (\d+),', file.read_text()):
                return f"http://127.0.0.1:{port[1]}"
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{log.read_text()}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jupyterlab")


@pytest.fixture(scope="module")
def notebook_url(folder):
    write_notebook(folder / "gold.ipynb")
    token, log = secrets.token_hex(16), folder / "server.log"
    variables = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = {name: str(folder / name) for name in variables} | {"JUPYTER_TOKEN": token}
    command = [
        *(
            sys.executable,
            "-m",
            "jupyterlab",
            "--no-browser",
            "--allow-root",
            "--expose-app-in-browser",
        ),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}"),
        # These three would otherwise reach out to the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, env=os.environ | environment, stdout=output, stderr=output, cwd=folder
        ) as server,
    ):
        try:
            address = address_of(server, log, folder / "JUPYTER_RUNTIME_DIR")
            yield f"{address}/lab/tree/gold.ipynb?token={token}"
        finally:
            server.terminate()
            try:
                server.wait(PATIENCE)
            finally:
                server.kill()


@pytest.fixture(scope="module")
def page(notebook_url, folder):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=LOOPBACK_ONLY)
        page = browser.new_page(viewport={"width": 1240, "height": 1100})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(notebook_url)
        yield page
        page.screenshot(path=folder / "last.png")  # to see why a wait failed
        browser.close()


def pixels_of(picture):
    """What the browser has decoded, as opposed to what the kernel sent."""
    url = picture.evaluate("""async image => {
        while (!await image.decode().then(() => true, () => false))
            await new Promise(done => setTimeout(done, 50));
        const canvas = document.createElement("canvas");
        [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
        canvas.getContext("2d").drawImage(image, 0, 0);
        return canvas.toDataURL();
    }""")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))))


def wait_for_picture(picture, expected):
    """A canvas rounds translucent pixels, so only the opaque ones count."""
    opaque = expected[..., 3] == 255
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        seen = pixels_of(picture)
        if seen.shape == expected.shape and abs(seen.astype(int) - expected)[opaque].max() <= 1:
            return seen
        time.sleep(0.1)
    pytest.fail("the picture never became the one that its Python line draws")


def run_cell(page, index):
    page.wait_for_function("""() => window.jupyterapp?.shell.currentWidget
        ?.sessionContext?.session?.kernel?.status === "idle" """)
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    cell = page.locator(".jp-Notebook .jp-Cell").nth(index)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    explorer = cell.locator(".pbrpy-explorer")
    error = cell.locator("[data-mime-type='application/vnd.jupyter.error']")
    explorer.or_(error).first.wait_for()
    assert error.all_inner_texts() == []
    return explorer


def drag_to_end(page, slider, steps):
    """It leaves the button down, since the picture must follow the drag and not only its end."""
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] + 10, track["y"], steps=steps)


def test_dragging_a_slider_changes_the_picture(page, folder):
    explorer = run_cell(page, 0)
    picture, code = explorer.locator("img"), explorer.locator("code")
    lobe = explorer.locator("polyline.lobe").first

    def settled_picture(fragment):
        expect(code).to_contain_text(fragment, timeout=PATIENCE * 1000)
        return wait_for_picture(picture, eval(code.inner_text(), {"pbrpy": pbrpy}))

    before, lobe_before = settled_picture("roughness=0.3"), lobe.get_attribute("points")
    explorer.screenshot(path=folder / "explorer.png")

    drag_to_end(page, explorer.locator(".widget-slider", has_text="roughness"), 25)
    after = settled_picture("roughness=1.0")
    page.mouse.up()
    assert abs(after.astype(int) - before).mean() > 3
    assert lobe.get_attribute("points") != lobe_before

    # Without G the environment is integrated, so this picture comes from the timer.
    explorer.get_by_label("G", exact=True).click()
    assert abs(settled_picture("masking=None").astype(int) - after).mean() > 3


def test_a_drag_skips_the_positions_that_pass_during_a_frame(page, folder):
    explorer = run_cell(page, 1)
    slider = explorer.locator(".widget-slider", has_text="gain")
    (folder / "hold").touch()
    drag_to_end(page, slider, 40)
    (folder / "hold").unlink()
    expect(explorer.locator("code")).to_contain_text("gain=1.0", timeout=PATIENCE * 1000)
    # The start, the frame that was held, and the end.
    page.mouse.up()
    drawn = {round(float(gain), 3) for gain in (folder / "drawn.txt").read_text().split()}
    assert {0, 1} <= drawn
    assert len(drawn) <= 3
