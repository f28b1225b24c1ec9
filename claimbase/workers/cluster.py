"""Workers on a dask.distributed cluster. Texts and rows travel over its connections, so no disk is shared."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from claimbase.cache.provenance import installation
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.lookahead import submitted_ahead
from claimbase.workers.local import RESUME_HINT, SHARDS_AHEAD, Item, Result, Workers

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 15
_NO_WORKER_SECONDS = 60
_POLL_SECONDS = 2

logger = logging.getLogger(__name__)


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        super().__init__(1)
        self.address = address
        self._client: Any = None
        self._counted_at = 0.0

    def __exit__(self, *_error: object) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def prepare(self, texts: int, warm_up: Callable[[], object]) -> None:
        self._join()

    def _join(self) -> None:
        if self._client:
            return
        self._client = _connect(self.address)
        with self._errors_explained():
            self._await_a_worker(_FIRST_WORKER_SECONDS)
            describe = _describer()
            found = {f"The scheduler {self.address}": self._client.run_on_scheduler(describe)}
            answers = self._client.run(describe, on_error="ignore")  # one that has just died is no obstacle
        _demand_alike(installation(), found | {f"The worker {worker}": theirs for worker, theirs in answers.items()})
        logger.info("Working on the cluster at %s (threads: %s)", self.address, self.count)

    def map_shards(self, function: Callable[..., Result], shards: Iterator[Item], *common: object) -> Iterator[Result]:
        self._join()
        with self._errors_explained():
            # As a task, a model is sent once, and the scheduler can make it anew for one that dies with its worker.
            shared = self._submit(bytes, pickle.dumps((function, common)))
            # Pickled here, or Dask would search every value of a shard for tasks.
            futures = (self._submit(_run, installation(), shared, pickle.dumps(shard)) for shard in shards)
            yield from map(self._result, submitted_ahead(futures, lambda: SHARDS_AHEAD * self._threads()))

    def _submit(self, function: Callable[..., object], *arguments: object) -> Any:
        with warnings.catch_warnings(action="ignore"):  # that a model makes a large graph
            return self._client.submit(function, *arguments, pure=False)

    def _result(self, future: Any) -> Any:
        """Dask would wait for ever if all workers were gone."""
        while True:
            try:
                return pickle.loads(future.result(timeout=_POLL_SECONDS))
            except TimeoutError:
                self._await_a_worker(_NO_WORKER_SECONDS)

    def _threads(self) -> int:
        """Workers may come and go."""
        if time.monotonic() - self._counted_at > _POLL_SECONDS:
            self.count, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return self.count

    def _await_a_worker(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        if not self._threads():
            logger.info("Waiting for a worker to join %s", self.address)
        while not self._threads():
            if time.monotonic() > deadline:
                raise ClaimbaseError(
                    f"The scheduler {self.address} has had no worker for {seconds:g} seconds. "
                    f"Start one with `dask worker {self.address}`."
                )
            time.sleep(0.2)

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise ClaimbaseError(f"Workers of {self.address} keep dying. See their logs. {RESUME_HINT}") from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | ConnectionError):
                raise
            raise ClaimbaseError(f"The scheduler {self.address} is gone. {RESUME_HINT}") from error


def _connect(address: str) -> Any:
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise ClaimbaseError("A scheduler needs Dask. In the checkout, run: pip install '.[dask]'") from error

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it would print a traceback before our message
    try:
        with warnings.catch_warnings(action="ignore", category=distributed.versions.VersionMismatchWarning):
            client: Any = distributed.Client
            return client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, ImportError) as error:
        raise ClaimbaseError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Give the address that `dask scheduler` printed, or use --workers N to work on this machine."
        ) from error


def _describer() -> Callable[[], dict[str, str]]:
    """A local function is sent as code, so it also runs where claimbase is missing or older."""

    def describe() -> dict[str, str]:
        try:
            from claimbase.cache import provenance

            return provenance.installation()
        except ImportError:
            return {"claimbase": "missing or outdated"}

    return describe


def _demand_alike(ours: dict[str, str], others: dict[str, dict[str, str]]) -> None:
    problems = [
        f"{who} has another version of {part}: {theirs.get(part)}, where this run has {ours[part]}."
        for who, theirs in others.items()
        if (part := next((part for part in ours if theirs.get(part) != ours[part]), None))
    ]
    if problems:
        raise ClaimbaseError(f"{listed(problems)}\nInstall the same claimbase and requirements there, and restart it.")


def _run(coordinator: dict[str, str], shared: bytes, shard: bytes) -> bytes:
    from distributed import get_worker

    # A worker may have joined since the run began.
    _demand_alike(coordinator, {f"The worker {get_worker().address}": installation()})
    function, common = pickle.loads(shared)
    return pickle.dumps(function(pickle.loads(shard), *common))
