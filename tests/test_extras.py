import json

import pytest

from pbrpy._base.extras import require


def test_an_installed_module_is_returned():
    assert require("json", "anything") is json


def test_a_missing_module_is_named_with_its_install_command():
    with pytest.raises(ImportError, match=r"needs no_such_lib.*pip install 'pbrpy\[plots\]'"):
        require("no_such_lib.pyplot", "plots")
