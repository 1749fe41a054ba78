"""How results show themselves in a notebook."""


class Displayed:
    """A result that has a page in `reports.pages`."""

    def _repr_html_(self) -> str:
        from finalist.reports.as_html import fragment
        from finalist.reports.pages import page_of

        return fragment(page_of(self))
