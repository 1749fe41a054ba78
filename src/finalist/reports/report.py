"""One page that says all there is to say of a result."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from finalist.atomic import check_destination, write_atomically
from finalist.reports.as_html import document, fragment
from finalist.reports.pages import page_of
from finalist.reports.parts import Page, Section
from finalist.reports.provenance import Input, files_in, provenance
from finalist.selection.result import Selection


@dataclass(frozen=True)
class Report:
    """A result's page, which a notebook displays."""

    page: Page = field(repr=False)

    @classmethod
    def of(cls, page: Page, origin: Section) -> Self:
        return cls(page._replace(sections=[*page.sections, origin]))

    def html(self) -> str:
        """The whole document."""
        return document(self.page)

    def write(self, path: str | os.PathLike[str]) -> None:
        """A failure leaves any older file as it was."""
        write_atomically(path, self.html().encode())

    def _repr_html_(self) -> str:
        return fragment(self.page)


def report(
    result: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    options: Mapping[str, Any] | None = None,
) -> Report:
    """Make one HTML page that needs no network, and write it to `path` if that is given.

    Parameters
    ----------
    result
        A `Selection`, `Race`, `ConfidenceSet` or plan; or a fitted model with `selection_`.
    inputs
        The files or folders that the data came from. The page gives the SHA-256 of each file.
    options
        Settings to record beside those that the result knows, such as a seed.
    """
    page = page_of(result)
    files = files_in([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    check_destination(None if path is None else Path(path), *files)
    settings = {**_settings(result), **(options or {})}
    made = Report.of(page, provenance([Input.of(file) for file in files], settings))
    if path is not None:
        made.write(path)
    return made


def _settings(result: Any) -> dict[str, Any]:
    if hasattr(result, "get_params"):
        given = result.get_params(deep=False).items()
        return {name: value for name, value in given if value is not None}
    if isinstance(result, Selection):
        return {"tolerance": result.tolerance, "confidence": result.confidence}
    return {}
