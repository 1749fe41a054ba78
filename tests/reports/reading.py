"""What a reader gets from a page, and results to make pages of."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np

import finalist

NAMES = [
    "<script>window.ran = 1</script>",
    '"><img src=x onerror="window.ran = 1">',
    "[bold]",
    "$x^$",
    "=SUM(A1)",
    "_hidden",
    "模型一号",
    "{{ 7 * 7 }}",
]


class Read(HTMLParser):
    """The text of a page, its elements' names, and the strings in each of its plots."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.plots = "", [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag in ("img", "source"):
            source = dict(attributes)["src" if tag == "img" else "srcset"]
            svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
            self.plots.append([each.text for each in svg.iterfind(".//{*}text")])

    def handle_data(self, data):
        self.text += data


def contest(names, rows=400, costs=True, **settings):
    """Candidates that pass more often the later they come, and cost more."""
    chances = np.linspace(0.5, 0.8, len(names))
    passed = np.random.default_rng(0).random((rows, len(names))) < chances
    table = finalist.LossTable.from_scores(passed, names)
    if costs:
        table = table.ordered_by(dict(zip(names, np.geomspace(0.01, 5, len(names)), strict=True)))
    return finalist.select(table, **settings)


def linear_data(names=("a", "b", "c", "d", "e", "f"), rows=80):
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, len(names)))
    y = X[:, :3] @ [3.0, -2.0, 1.0] + random.normal(size=rows)
    return dict(zip(names, (X * np.arange(1, len(names) + 1)).T, strict=True)), y
