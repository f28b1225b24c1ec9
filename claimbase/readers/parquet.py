"""Parquet. Its rows are read like JSON objects, so API dumps keep their meaning in it."""

from collections.abc import Iterator
from typing import IO

from claimbase.readers.limits import Budget
from claimbase.readers.record import UnreadableError

SIGNATURE = b"PAR1"
_BATCH_ROWS = 256
_LEAST_ROW_BYTES = 100


def rows(stream: IO[bytes], budget: Budget) -> Iterator[tuple[str, dict[str, object]]]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        stated = sum(max(group.total_byte_size, group.num_rows * _LEAST_ROW_BYTES) for group in groups)
        budget.spend(stated)
        number = 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            # The stated size counts a repeated value once.
            budget.spend(max(0, batch.nbytes - stated))
            stated = max(0, stated - batch.nbytes)
            for row in batch.to_pylist():
                number += 1
                yield f"row {number}", {name: _decoded(value) for name, value in row.items()}
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        cause = " ".join(str(error).split())[:120]
        raise UnreadableError(f"the Parquet data is damaged or cut short ({cause}). Copy the file again.") from error


def _decoded(value: object) -> object:
    """Older writers do not mark their strings as such."""
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value
