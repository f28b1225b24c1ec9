"""The outcome of a suite: what the gate demands, what a failure says, and what a release keeps of it."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from claimbase.schema.tables import TABLES

_FAILURES_SHOWN = 5


class ExpectationResult(BaseModel):
    expectation: str
    success: bool
    failing_rows: int | None = None
    severity: str = "critical"
    """Only a critical failure stops a release."""
    observed: str | None = None
    """For a failure of the table as a whole, what was found instead."""
    error: str | None = None
    """Why it could not be checked. That is always critical."""
    examples: list[dict[str, str]] = []
    """The first rows that fail: their key, and the columns that the expectation reads."""

    @property
    def example_lines(self) -> list[str]:
        return [", ".join(f"{name}: {value}" for name, value in row.items()) for row in self.examples]

    @property
    def sentence(self) -> str:
        if self.error:
            return f"The rule that {self.expectation} cannot be checked: {self.error}"
        count, found = self.failing_rows or 0, f" (found: {self.observed})" if self.observed else ""
        subject = f"{count:,} rows break" if count > 1 else "1 row breaks" if count else "The table breaks"
        return f"{subject} the rule that {self.expectation}{found}."


class Validation(BaseModel):
    """The outcome of one table's suite, tied to the bytes that it saw."""

    table: str
    sha256: dict[str, str]
    """Of this table and of those that it was checked against."""
    code: str
    """Stands for the suite and all that ran it."""
    results: list[ExpectationResult]
    documents: dict[str, Any] = {}
    """Suites and results as Great Expectations writes them, by their path in a release."""
    rows_passed_before: int = 0
    """Unchanged rows, to which the rules on single rows were not applied again."""

    @property
    def success(self) -> bool:
        return bool(self.results) and all(result.severity != "critical" for result in self.failures)

    @property
    def failures(self) -> list[ExpectationResult]:
        """The critical ones first."""
        return sorted((r for r in self.results if not r.success), key=lambda result: result.severity != "critical")

    @property
    def subject(self) -> str:
        return TABLES[self.table].asset

    @property
    def failure_message(self) -> str:
        verdict = "has warnings" if self.success else "failed validation"
        return "\n".join([f"The table {self.subject} {verdict}.", *self._failure_lines()])

    def _failure_lines(self) -> Iterator[str]:
        for result in self.failures[:_FAILURES_SHOWN]:
            yield result.sentence
            yield from (f"  {line}" for line in result.example_lines)
        if more := self.failures[_FAILURES_SHOWN:]:
            yield f"Further expectations that fail: {len(more):,}."


class UserValidation(Validation):
    """That of a suite in the home's expectations/ folder. `code` is the SHA-256 of its file."""

    @property
    def success(self) -> bool:
        return not self.results or super().success

    @property
    def subject(self) -> str:
        return f"{super().subject} (expectations/{self.table}.json)"
