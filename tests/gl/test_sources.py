"""Options become literals in the text that the driver gets."""

import pytest

from pbrpy.backends.gl.sources import with_literal_options


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ("", "0"),
        ("o.sheen = 0;", "0"),
        ("p.sheen = 1;", "0"),
        ("o.sheen = 1;", "o.sheen"),
        ("Options other = o; other.sheen = o.volume;", "o.sheen"),
        ("o.sheen |= 1;", "o.sheen"),
        ("o.sheen++;", "o.sheen"),
    ],
)
def test_an_option_is_a_literal_unless_it_is_changed(change, read):
    def function(change, sheen, volume):
        return f"int f(Options o, Parameters p) {{ {change} return {sheen} + p.sheen + {volume}; }}"

    text = with_literal_options(function(change, "o.sheen", "o.volume"), {"sheen": 0, "volume": 1})
    assert text == function(change.replace("o.volume", "1"), read, "1")
