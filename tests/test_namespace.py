"""The package's names load on first use, so each must import without the others' help."""

import pytest

import pbrpy

pytestmark = pytest.mark.unsanitized

MODULES = ["bake", "directions", "materials", "plot", "terms", "testing"]


def test_any_name_can_be_the_first_one_used(run_python):
    names = [*MODULES, *(names[0] for names in pbrpy._HOMES.values())]
    source = """
        import os, sys, pbrpy
        for name in sys.argv[1:]:
            if not os.fork():
                print(getattr(pbrpy, name).__name__.rpartition(".")[2], flush=True)
                os._exit(0)
            assert os.wait()[1] == 0, name
    """
    assert run_python(source, *names).split() == names


def test_every_public_name_is_there_and_no_other():
    assert [name for name in pbrpy.__all__ if not hasattr(pbrpy, name)] == []
    assert {name for names in pbrpy._HOMES.values() for name in names} <= set(pbrpy.__all__)
    with pytest.raises(AttributeError, match="no attribute 'Materiel'"):
        _ = pbrpy.Materiel
