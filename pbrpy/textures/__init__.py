"""Images that vary a material over a surface."""

from pbrpy._base.cache import Cache
from pbrpy._base.mips import Levels

# The mip chains that `prepare` has made.
prepared: Cache[Levels] = Cache(
    2**30,
    lambda levels: levels.table.nbytes * (1 + (levels.covariances is not None)) + 1024,
    passing_bytes=2**25,
)
