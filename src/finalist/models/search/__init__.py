"""Any list of scikit-learn estimators, chosen by the rule."""

from finalist.models.search.search import Search

__all__ = ["Search"]
