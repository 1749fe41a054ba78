"""A page as HTML that needs no other file, no network and no script."""

import io
import warnings
from base64 import b64encode
from functools import cache
from threading import Lock
from typing import NamedTuple

import matplotlib.style
from jinja2 import Environment, PackageLoader, StrictUndefined

from finalist.reports.parts import Page, Plot
from finalist.reports.plots.canvas import DESK, PHONE

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, and has fonts for every script
    "svg.hashsalt": "finalist",  # or else ids are random
    "font.sans-serif": ["DejaVu Sans", "Helvetica Neue", "Segoe UI", "Arial"],
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_styling = Lock()


class _Image(NamedTuple):
    source: str
    width: int
    height: int


def document(page: Page) -> str:
    return _templates().get_template("document.html").render(page=page)


def fragment(page: Page) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return _templates().get_template("fragment.html").render(page=page)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("finalist.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(image=_image, DESK=DESK, PHONE=PHONE)
    return templates


def _image(plot: Plot, width: float) -> _Image:
    """As an image, an SVG can run nothing, and shares no ids or styles with the page."""
    # The SVG settings exist only as global ones. The user's own must not change the page.
    with _styling, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = plot.draw(width=width).get_figure(root=True)
        assert figure is not None
        figure.savefig(svg := io.BytesIO(), format="svg", metadata=_NO_METADATA)
    source = "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
    return _Image(source, *(round(96 * inches) for inches in figure.get_size_inches()))
