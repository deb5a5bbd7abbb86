"""Assertions about models, for pytest or any other runner."""

from pbrpy.testing.agreement import Agreement, assert_backends_agree
from pbrpy.testing.diagnosis import Diagnosis, diagnose
from pbrpy.testing.energy import assert_energy_conserving
from pbrpy.testing.faults import Fault
from pbrpy.testing.finite import assert_finite
from pbrpy.testing.images import assert_images_close
from pbrpy.testing.lookup import assert_dfg_table
from pbrpy.testing.matching import assert_matches
from pbrpy.testing.normalization import assert_normalized
from pbrpy.testing.pearson import ChiSquare, chi_square
from pbrpy.testing.reciprocity import assert_reciprocal
from pbrpy.testing.results import CheckResult
from pbrpy.testing.sampling import assert_sampling
from pbrpy.testing.suite import run_checks
from pbrpy.testing.tolerance import DEFAULT_RTOL as DEFAULT_RTOL

__all__ = [
    "Agreement",
    "CheckResult",
    "ChiSquare",
    "Diagnosis",
    "Fault",
    "assert_backends_agree",
    "assert_dfg_table",
    "assert_energy_conserving",
    "assert_finite",
    "assert_images_close",
    "assert_matches",
    "assert_normalized",
    "assert_reciprocal",
    "assert_sampling",
    "chi_square",
    "diagnose",
    "run_checks",
]
