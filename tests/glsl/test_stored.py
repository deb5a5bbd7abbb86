"""A pickled shader holds its text, so it may be the only copy."""

import pickle
from pathlib import Path

import numpy as np


def test_a_shader_that_the_first_release_pickled_still_runs():
    shader = pickle.loads(Path(__file__).with_name("shader-0.1.0.pickle").read_bytes())
    up = (0, 0, 1)
    np.testing.assert_array_equal(shader.eval(up, up, up), [0.25] * 3)
