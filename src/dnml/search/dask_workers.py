"""The search's tasks on a Dask cluster."""

import io
import pickle
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

from dnml.errors import InputError
from dnml.numerics.stop import never_stop
from dnml.search.workers import PATIENCE_SECONDS, R, T, Workers, one_blas_thread
from dnml.version import __version__

_BATCHES_PER_THREAD = 2
_CONNECT_SECONDS = 10


def cluster_client(scheduler: str | None, stack: ExitStack) -> Any:
    """A client of `scheduler` that closes with `stack`, or else the active client, or else None. A task has none."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs an extra: pip install 'dnml[dask]'") from None
    if scheduler is None:
        with suppress(ValueError):
            # A task that waited for tasks of its own would hold the very thread that they need.
            distributed.get_worker()
            return None
        with suppress(ValueError):
            return client if (client := distributed.default_client()).status == "running" else None
        return None
    try:
        return stack.enter_context(distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address, or leave --scheduler out."
        ) from None


class DaskWorkers(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client
        self._shared: dict[int, tuple[object, Any]] = {}
        try:
            client.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)
            versions = set(client.run(_version).values())
        except TimeoutError:
            raise InputError("The Dask cluster has no workers. Start some with `dask worker ADDRESS`.") from None
        except ImportError:
            versions = {"none"}
        if versions != {__version__}:
            raise InputError(f"Every Dask worker needs dnml {__version__}; they have: {', '.join(sorted(versions))}.")
        super().__init__(sum(client.nthreads().values()))

    def share(self, data: object) -> None:
        import cloudpickle

        if id(data) not in self._shared:
            # A task, and not scattered data: the scheduler can then make it again if workers die.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shared[id(data)] = data, self._client.submit(_Parcel, cloudpickle.dumps(data), pure=False)

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        count = min(len(items), _BATCHES_PER_THREAD * self.threads)
        futures = [self._submit(function, items[batch::count]) for batch in range(count)]
        # Dask's own `wait` needs a current client, and setting one is not safe from several threads.
        while running := [future for future in futures if not future.done()]:
            self._check_clock()
            with suppress(TimeoutError):
                running[0].exception(timeout=PATIENCE_SECONDS)
        batches = [pickle.loads(packed) for packed in self._client.gather(futures)]
        return [batches[index % count][index // count] for index in range(len(items))]

    def close(self) -> None:
        super().close()
        self._shared.clear()

    def _submit(self, function: Callable[[T], R], items: Sequence[T]) -> Any:
        import cloudpickle

        shared, stop, needed = self._shared, self.stop, {}

        class Packer(cloudpickle.Pickler):
            def persistent_id(self, value: object) -> int | None:
                if id(value) in shared:
                    needed[id(value)] = shared[id(value)][1]
                return 0 if value is stop else id(value) if id(value) in shared else None

        Packer(packed := io.BytesIO()).dump((function, items))
        return self._client.submit(_run, packed.getvalue(), list(needed), *needed.values(), pure=False)


class _Parcel:
    """Travels packed, and is opened once on each worker."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self.packed,)

    def __sizeof__(self) -> int:
        # Dask would keep tasks beside large data. It is worth one transfer to spread them.
        return 1_000

    @cached_property
    def content(self) -> object:
        # Never undone: other threads of this worker are in the middle of tasks.
        one_blas_thread()
        return pickle.loads(self.packed)


def _run(packed: bytes, keys: list[int], *parcels: _Parcel) -> bytes:
    known = {0: never_stop()} | {key: parcel.content for key, parcel in zip(keys, parcels, strict=True)}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return known[key]

    function, items = Unpacker(io.BytesIO(packed)).load()
    return pickle.dumps([function(item) for item in items])


def _version() -> str:
    return __version__
