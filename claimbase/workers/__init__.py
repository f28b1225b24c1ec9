"""Work on each text by itself: in shards of bounded size, on any workers, and only once."""

from claimbase.workers.cluster import Cluster
from claimbase.workers.local import Workers

__all__ = ["Cluster", "Workers", "choose_workers"]


def choose_workers(count: int = 0, scheduler: str = "") -> Workers:
    return Cluster(scheduler) if scheduler else Workers(count)
