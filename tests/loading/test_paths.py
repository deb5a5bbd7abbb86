import pytest

from pbrpy._base.paths import resolve


@pytest.fixture
def root(tmp_path):
    (tmp_path / "lib/sub").mkdir(parents=True)
    return tmp_path / "lib"


@pytest.mark.parametrize("reference", ["../a b.png", "..\\a b.png", "./x/../../a b.png"])
def test_a_reference_may_climb_inside_the_root(root, reference):
    assert resolve(reference, root / "sub", root) == root / "a b.png"


def test_an_absolute_path_inside_the_root_is_allowed(root):
    assert resolve(str(root / "a.png"), root / "sub", root) == root / "a.png"


@pytest.mark.parametrize("reference", ["../a.png", "..\\a.png", "../lib2/a.png", "link/a.png"])
def test_a_way_out_names_root(root, reference):
    (root / "link").symlink_to(root.parent)
    with pytest.raises(ValueError, match="root="):
        resolve(reference, root, root)
    assert resolve(reference, root, root.parent).name == "a.png"


@pytest.mark.parametrize("reference", ["https://a.invalid/a.png", "file:///a", r"\\a.invalid\a"])
def test_urls_are_refused(root, reference):
    with pytest.raises(ValueError, match="nothing is fetched"):
        resolve(reference, root, root)


@pytest.mark.parametrize("reference", ["", "a\0b", "a\ud800"], ids=ascii)
def test_what_is_no_name_is_refused(root, reference):
    with pytest.raises(ValueError, match="not a file name"):
        resolve(reference, root, root)


def test_a_loop_of_links_is_a_missing_file(root):
    (root / "a").symlink_to(root / "a")
    assert not resolve("a", root, root).exists()


@pytest.mark.parametrize("reference", ["SUB/caf\u00e9.PNG", "Sub\\Cafe\u0301.png"])
def test_letter_case_may_differ_if_one_file_matches(root, reference):
    (root / "SUB").mkdir()
    (root / "sub/Caf\u00e9.png").touch()
    assert resolve(reference, root, root) == root / "sub/Caf\u00e9.png"
    (root / "SUB/CAF\u00c9.png").touch()
    with pytest.raises(ValueError, match="only in letter case"):
        resolve(reference, root, root)
    assert resolve("SUB/CAF\u00c9.png", root, root) == root / "SUB/CAF\u00c9.png"


def test_another_letter_case_is_no_way_out(root):
    (root / "link").symlink_to(root.parent)
    with pytest.raises(ValueError, match="root="):
        resolve("LINK/a.png", root, root)
