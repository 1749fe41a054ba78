"""Pages in headless Chromium."""

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import finalist
from finalist.models.sparse import L1, SparseRegressor
from tests.reports.reading import NAMES, contest, linear_data

LONG = "no_space_in_this_name_" * 12


def wide_fit():
    X, y = linear_data([*NAMES, LONG])
    return SparseRegressor(L1(), subsamples=2).fit(X, np.outer(y, np.arange(1, 9)))


RESULTS = {
    "odd names": lambda: contest([*NAMES, LONG], tolerance=1.0),
    "a long pick": lambda: contest(["a", "b", LONG]),
    "a long list": lambda: contest([f"model {number}" for number in range(1000)]),
    "a fit to many targets": wide_fit,
}


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture(scope="module", params=RESULTS)
def address(request, browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    finalist.report(RESULTS[request.param](), path, options={"note": LONG})
    return path.as_uri()


# Without its content policy too, which a mail client or a notebook may drop.
@pytest.mark.parametrize(("width", "bypass_csp"), [(320, True), (1280, False)])
def test_the_page_stands_alone_and_fits(browser, address, width, bypass_csp):
    viewport = {"width": width, "height": 800}
    with browser.new_context(viewport=viewport, bypass_csp=bypass_csp, offline=True) as context:
        page, requests, complaints = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert complaints == []
        assert page.evaluate("[window.ran, document.scripts.length]") == [None, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # Each plot is drawn near its own size, so that its text can be read.
        scales = page.evaluate("[...document.images].map(each => each.width / each.naturalWidth)")
        assert scales
        assert all(0.8 <= scale <= 1.3 for scale in scales)
