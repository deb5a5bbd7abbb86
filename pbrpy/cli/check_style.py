"""The style sheet of the report of `pbrpy check`."""

STYLE = """
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f4f5f7; --rule: #dcdfe4; --text: #1c2026; --quiet: #5b6470;
  --pass: #17693a; --fail: #b3261e; --note: #805600; --shader: #d2570a; --reference: #1763c6;
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #15171b; --panel: #22252b; --rule: #383d46; --text: #e4e7eb; --quiet: #9aa3af;
    --pass: #62d08c; --fail: #ff8a80; --note: #edc05c; --shader: #ff9a4d; --reference: #74b4ff;
  }
}
body { margin: 0; background: var(--page); color: var(--text); }
main { max-width: 72rem; margin: auto; padding: 2rem 1rem; font: 15px/1.5 system-ui, sans-serif; }
h1, h3, dd, td { overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem; }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.15rem; }
h3 { margin: 1.3rem 0 .4rem; font: 600 13px var(--mono); }
dl { display: grid; grid-template-columns: auto 1fr; gap: .25rem 1.2rem; align-items: baseline; }
dt, figcaption, footer, .legend { color: var(--quiet); }
dd { margin: 0; font: 13px/1.5 var(--mono); white-space: pre-wrap; }
footer { margin-top: 2rem; font-size: 13px; }

.status {
  margin: 0; padding: .1em .7em; border-radius: 1em; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, currentColor 13%, transparent);
}
.pass { color: var(--pass); }
.fail { color: var(--fail); }
.note { color: var(--note); }
table { width: 100%; border-collapse: collapse; }
tr { border-block: 1px solid var(--rule); }
th, td { padding: .55rem 1rem .55rem 0; text-align: left; vertical-align: baseline; }
th { white-space: nowrap; }
td:last-child { width: 100%; padding-right: 0; }
summary { cursor: pointer; }
pre {
  margin: .5rem 0 0; padding: .7rem .9rem; border-radius: 6px; background: var(--panel);
  font: 12.5px/1.5 var(--mono); white-space: pre-wrap;
}
td pre { text-indent: 13ch hanging each-line; }
.source { counter-reset: line; white-space: pre; overflow-x: auto; tab-size: 4; }
.source span::before {
  counter-increment: line; content: counter(line); color: var(--quiet);
  display: inline-block; width: 4ch; margin-right: 2ch; text-align: right;
}

.figures { display: flex; flex-wrap: wrap; gap: .6rem; break-inside: avoid; }
figure { margin: 0; }
figcaption { margin-top: .2rem; font-size: 13px; text-align: center; }
img, svg { display: block; height: 196px; border-radius: 6px; }
img { background: #22252b; }
svg { background: var(--panel); }
svg text { fill: var(--quiet); font-size: 9px; }
svg path { fill: none; stroke-linejoin: round; }
.rule { stroke: var(--rule); stroke-width: .7; }
.limit { stroke: var(--quiet); stroke-width: 1; }
.shader { stroke: var(--shader); stroke-width: 2.2; }
.reference { stroke: var(--reference); stroke-width: 1.4; stroke-dasharray: 4 3; }
.dots { stroke-linecap: round; stroke-dasharray: none; }
.shader.dots { stroke-width: 3.2; }
.reference.dots { stroke-width: 1.8; }
.terms svg { height: 280px; }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.3rem; padding: 0; font-size: 13px; }
.legend li { display: flex; align-items: center; gap: .4rem; }
.legend li::before { content: ""; }
.key-shader::before { width: 20px; border-top: 3px solid var(--shader); }
.key-reference::before { width: 20px; border-top: 2px dashed var(--reference); }
.key-limit::before { width: 20px; border-top: 1px solid var(--quiet); }
.key-broken::before { padding: 5px; background: #f0f; }
.key-brighter::before { padding: 5px; background: #ff8a28; }
.key-darker::before { padding: 5px; background: #3c96ff; }

@media (max-width: 40rem) {
  tr { display: flex; flex-wrap: wrap; border-bottom: 0; }
  td:last-child { padding-top: 0; }
  img, svg { height: 134px; }
}
"""
