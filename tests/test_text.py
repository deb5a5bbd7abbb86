import pytest

from pbrpy._base.files import as_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_documented_encodings(rng, encoding):
    pieces = ["µm", "±", "½", "™", "Café ", "°", "€", "–", "ab", "²", "\n"]
    for count in rng.integers(1, 6, 100):
        text = "name\n" + "".join(rng.choice(pieces, count))
        assert as_text(text.replace("\n", "\r\n").encode(encoding)) == text


def test_an_empty_file_and_one_that_is_no_text():
    assert as_text(b"") == as_text(b"\xef\xbb\xbf") == ""
    with pytest.raises(ValueError, match="not text"):
        as_text("name,ior".encode("utf-16-le"))
