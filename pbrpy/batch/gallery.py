"""A static page that shows and searches a folder's pictures."""

import base64
import hashlib
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from pbrpy.batch.folder import Folder
from pbrpy.batch.items import Item
from pbrpy.batch.manifest import Manifest
from pbrpy.batch.names import GALLERY

_STYLE = """
:root { color-scheme: dark; font: 14px/1.4 system-ui, sans-serif; }
body { margin: 0; background: #16181c; color: #e4e6ea; }
header { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 8px 16px;
  align-items: center; padding: 12px 16px; background: #16181c; border-bottom: 1px solid #33373f; }
h1 { margin: 0; font-size: 18px; }
input, select { padding: 7px 10px; font: inherit; color: inherit; background: #22252b;
  border: 1px solid #444a55; border-radius: 6px; }
input { flex: 1 1 200px; max-width: 480px; }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(190px, 1fr)); gap: 12px;
  align-items: start; padding: 16px; }
figure { margin: 0; background: #22252b; border-radius: 8px; overflow-wrap: anywhere;
  content-visibility: auto; contain-intrinsic-size: auto 270px; }
img, .missing { display: block; width: 100%; aspect-ratio: 1; object-fit: contain; }
.missing { display: grid; place-items: center; }
figcaption { padding: 4px 12px 12px; }
h2 { margin: 0; font-size: 14px; }
p, details { margin: 2px 0 0; font-size: 12px; }
p, details, output { color: #a0a6b1; }
summary { cursor: pointer; }
.error, .missing { color: #ff8c82; }
.unsupported { color: #f2c261; }
"""

_SCRIPT = """
const [search, kind, count] = ["search", "kind", "count"].map(id => document.getElementById(id));
const plain = text => text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase();
const cards = [...document.querySelectorAll("figure")].map(card => ({
  card,
  text: plain([...card.querySelectorAll("h2, figcaption > p")].map(e => e.textContent).join(" ")),
}));
function show() {
  const words = plain(search.value).split(/\\s+/);
  let shown = 0;
  for (const { card, text } of cards) {
    const wanted = (!kind.value || card.className === kind.value)
      && words.every(word => text.includes(word));
    if (card.hidden === wanted) card.hidden = !wanted;
    shown += wanted;
  }
  count.textContent = `${shown} of ${cards.length}`;
}
function follow() {
  search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  show();
}
search.addEventListener("input", show);
search.addEventListener("change", () => location.hash = new URLSearchParams({ q: search.value }));
kind.addEventListener("change", show);
addEventListener("hashchange", follow);
follow();
"""


def write_gallery(folder: Folder, items: Sequence[Item]) -> Path:
    data = _page(items, folder.manifest).encode(errors="replace")
    fingerprint = hashlib.sha256(data).hexdigest()
    if not folder.manifest.is_current(GALLERY, fingerprint):
        folder.write(GALLERY, data, fingerprint)
    return folder.path / GALLERY


def _page(items: Sequence[Item], manifest: Manifest) -> str:
    script_hash = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{script_hash}'"
    )
    cards = "\n".join(_card(item, manifest) for item in items)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Materials</title>
<style>{_STYLE}</style>
<header>
<h1>Materials</h1>
<input id="search" type="search" placeholder="Search names, paths and problems" aria-label="Search">
<select id="kind" aria-label="Show">
<option value="">All</option>
<option value="complete">Complete</option>
<option value="partial">With unsupported features</option>
<option value="blank">Blank</option>
<option value="failed">Failed</option>
</select>
<output id="count">{len(items)} of {len(items)}</output>
</header>
<main>
{cards}
</main>
<script>{_SCRIPT}</script>
</html>
"""


def _card(item: Item, manifest: Manifest) -> str:
    lines = [f"<h2>{escape(item.name)}</h2>"]
    if item.source != ".":
        lines.append(f"<p>{escape(item.source)}</p>")
    if item.status == "ok" and item.file in manifest.files:
        kind = "blank" if item.blank else "partial" if item.unsupported else "complete"
        # The digest keeps a browser from showing an earlier picture from its cache.
        link = f"./{quote(item.file)}?{quote(str(manifest.files[item.file].sha256)[:8])}"
        picture = (
            f'<a href="{link}"><img loading="lazy" src="{link}" alt="{escape(item.name)}"></a>'
        )
    else:
        kind, picture = "failed", '<div class="missing">No preview</div>'
        lines.append(f'<p class="error">Failed: {escape(item.error or "")}</p>')
    if item.blank:
        lines.append(f'<p class="error">The picture is {escape(item.blank)}</p>')
    if item.unsupported:
        features = escape(", ".join(item.unsupported))
        lines.append(f'<p class="unsupported">Unsupported: {features}</p>')
    if item.notes:
        notes = "".join(f"<p>{escape(note)}</p>" for note in item.notes)
        lines.append(f"<details><summary>Notes</summary>{notes}</details>")
    return f'<figure class="{kind}">{picture}<figcaption>{"".join(lines)}</figcaption></figure>'
