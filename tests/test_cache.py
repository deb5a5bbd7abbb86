import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pbrpy._base.cache import Cache


def test_the_least_recently_used_value_goes_first():
    cache = Cache(6, len)
    for key in "abac":
        cache.get(key, lambda: "old")
    assert (cache.nbytes, len(cache)) == (6, 2)
    assert [cache.get(key, lambda: "new") for key in "acb"] == ["old", "old", "new"]


def test_an_oversized_value_stays_only_until_the_next():
    cache = Cache(2, len)
    cache.get("a", lambda: "large")
    assert cache.get("a", str) == "large"
    cache.get("b", lambda: "x")
    assert cache.nbytes == 1


def test_an_error_is_not_remembered():
    cache = Cache(9, len)
    with pytest.raises(ZeroDivisionError):
        cache.get("a", lambda: 1 / 0)
    assert cache.get("a", lambda: "ok") == "ok"


def test_threads_share_one_key_and_overlap_on_others():
    cache, both, made = Cache(9, len), threading.Barrier(2), []

    def make():
        made.append(both.wait(10))
        time.sleep(0.02)
        return []

    with ThreadPoolExecutor(6) as pool:
        values = list(pool.map(lambda key: cache.get(key, make), "aaabbb"))
    assert len(made) == len(set(map(id, values))) == 2


def test_a_value_goes_with_the_last_of_its_owners():
    class Owner:
        pass

    cache, first, second = Cache(100, len), Owner(), Owner()
    cache.get("free", lambda: "old")
    for owner in first, second:
        cache.get("owned", lambda: "old", owner)
    del owner, second
    cache.get("a", lambda: "new")
    assert cache.get("owned", lambda: "new") == "old"
    del first
    cache.get("b", lambda: "new")
    assert (cache.nbytes, len(cache)) == (9, 3)
    assert [cache.get(key, lambda: "new") for key in ("free", "owned")] == ["old", "new"]
