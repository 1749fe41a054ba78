"""What all plots share: axes, colours, keys, and names that stay text."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from finalist.errors import printable
from finalist.reports.figures import shortened, width_of

DESK, PHONE = 8.4, 3.7
"""Widths in inches."""
FONT = 9
LETTER = 0.6 * FONT
"""The width of an ordinary letter, in points."""
PICK, CONTENDER, OTHER, BASELINE, BAND = "#c2410c", "#1f66b0", "#8d96a3", "#6d28d9", "#fde7d3"
FAINT = "#d5dae1"

_CJK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "WenQuanYi Micro Hei",
)


def canvas(ax: Axes | None, width: float, height: float) -> Axes:
    """A new figure is not pyplot's, so it leaves nothing behind."""
    if ax is None:
        ax = Figure((width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(OTHER)
    ax.tick_params(labelsize=FONT, color=OTHER)
    ax.set_axisbelow(True)
    return ax


def inches_across(ax: Axes) -> float:
    """The share of its figure that the plot has, labels included."""
    place = ax.get_subplotspec()
    share = len(place.colspan) / place.get_gridspec().ncols if place else ax.get_position().width
    return float(share * ax.figure.bbox.width / ax.figure.dpi)


def is_narrow(inches: float) -> bool:
    return inches < 5


def literal(text: Text) -> Text:
    """A name is never TeX, and may need a font for Chinese, Japanese or Korean."""
    text.set(parse_math=False, usetex=False, fontsize=FONT)
    if width_of(text.get_text()) > len(text.get_text()):
        text.set_fontfamily([*text.get_fontfamily(), *_installed_cjk_fonts()])
    return text


def labels_for(names: Sequence[str], inches: float) -> list[str]:
    """Cut to fit. Names that would then look alike show the part where they differ."""
    room = int(72 * inches / LETTER)
    whole = [printable(name) for name in names]
    labels = [shortened(name, room) for name in whole]
    for label in (label for label, count in Counter(labels).items() if count > 1):
        twins = [row for row, each in enumerate(labels) if each == label]
        letters = zip(*(whole[row] for row in twins), strict=False)
        same = next((at for at, each in enumerate(letters) if len(set(each)) > 1), 0)
        for row in twins if same > room // 4 else ():
            labels[row] = shortened("…" + whole[row][same - room // 4 :], room)
    return labels


def rows_height(count: int, width: float) -> float:
    """Of a figure with so many named rows."""
    return 1.25 + count * (0.34 if is_narrow(width) else 0.22)


def name_rows(ax: Axes, names: Sequence[str]) -> list[Text]:
    """Rows 0, 1, ... from the top. Where room is short, each name stands above its row."""
    inches = inches_across(ax)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=FAINT, linewidth=0.5)
    if is_narrow(inches):
        across = ax.get_yaxis_transform()
        ax.set(ylim=(len(names) - 0.6, -0.9), yticks=[])
        ax.hlines(range(len(names)), 0, 1, FAINT, linewidth=0.5, transform=across, zorder=0.5)
        texts = [
            ax.text(0, row - 0.25, label, transform=across, in_layout=False)
            for row, label in enumerate(labels_for(names, inches - 0.3))
        ]
    else:
        ax.set_yticks(range(len(names)), labels_for(names, 0.38 * inches))
        ax.set_ylim(len(names) - 0.4, -0.6)
        texts = ax.get_yticklabels()
    return [literal(text) for text in texts]


def title_axis(axis: Axis, title: str) -> None:
    literal(axis.set_label_text(printable(title)))


def logarithmic_x(ax: Axes, ratio: float) -> None:
    """With ticks as plain numbers. `ratio` is that of the axis's ends."""
    ax.set_xscale("log")
    few = ratio < (150 if is_narrow(inches_across(ax)) else 2000)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if few else (1,), numticks=7))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_locator(NullLocator())


def key_above(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    columns = 2 if is_narrow(inches_across(ax)) else 3 if len(entries) > 5 else 5
    _key(ax, entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0.6)


def key_below(ax: Axes, lines: Sequence[Artist], names: Sequence[str]) -> None:
    inches = inches_across(ax)
    longest = max(map(width_of, names)) * LETTER / 72
    columns = min(max(int((inches - 0.8) / (longest + 0.45)), 1 if is_narrow(inches) else 2), 4)
    entries = list(zip(lines, labels_for(names, (inches - 0.8) / columns - 0.45), strict=True))
    _key(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, borderaxespad=4)


def _key(ax: Axes, entries: Sequence[tuple[Artist, str]], **place: Any) -> None:
    # Matplotlib drops a label that starts with an underscore, so the labels go in afterwards.
    handles, blanks = [handle for handle, _ in entries], [" "] * len(entries)
    place |= {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1.1, "borderpad": 0}
    key = ax.legend(handles, blanks, frameon=False, fontsize=FONT, **place)
    for text, (_, label) in zip(key.get_texts(), entries, strict=True):
        text.set_text(label)
        literal(text)


@cache
def _installed_cjk_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _CJK_FONTS if name in installed]
