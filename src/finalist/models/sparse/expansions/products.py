"""Products of columns, each of which enters only after its factors."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, combinations_with_replacement, islice, product
from typing import Any

import numpy as np

from finalist.arrays import Floats, distinct_names
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError
from finalist.models.sparse.expansions.terms import Basis, Recipe
from finalist.models.sparse.penalties.grouping import checked_weights
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.penalties.tree import TreeL2

MOST_FEATURES = 50_000
_TIMES = " × "


@dataclass(frozen=True)
class Products(Recipe):
    """`interactions` documents the fields. What is learnt is each column's mean."""

    degree: int = 2
    powers: bool = False
    centre: bool = True

    kind = "interactions"

    @cached_property
    def _factors(self) -> list[tuple[str, ...]]:
        names, degree = self.names, checked_count(self.degree, "degree")
        choose = combinations_with_replacement if self.powers else combinations
        sizes = range(1, (degree if self.powers else min(degree, len(names))) + 1)
        every = (factors for size in sizes for factors in choose(names, size))
        factors = list(islice(every, MOST_FEATURES + 1))
        self._refuse_too_many(len(factors))
        return factors

    @property
    def terms(self) -> list[str]:
        return distinct_names(map(_TIMES.join, self._factors))

    @property
    def parents(self) -> dict[str, list[str]]:
        """From each product to the terms with one factor fewer."""
        return {
            _TIMES.join(term): sorted(set(map(_TIMES.join, combinations(term, len(term) - 1))))
            for term in self._factors
            if len(term) > 1
        }

    def multiplied_in(self, terms: Collection[str]) -> set[str]:
        """The columns that are factors of the products among these terms."""
        products = (term for term in self._factors if term[1:] and _TIMES.join(term) in terms)
        return {name for term in products for name in term}

    def learn(self, numbers: Mapping[str, Floats], weights: Floats) -> dict[str, Any]:
        """Indicators are not centred: a level that a fold lacks must stay zero there."""
        shares = weights / weights.sum()
        return {name: float(shares @ values) for name, values in numbers.items() if self.centre}

    def feature_names(self, basis: Basis) -> Iterator[list[str]]:
        own = {name: basis.encoding.features_of(name) for name in self.names}
        self._refuse_too_many(sum(math.prod(len(own[n]) for n in term) for term in self._factors))
        for term in self._factors:
            yield list(map(_TIMES.join, product(*(own[name] for name in term))))

    def feature_values(self, basis: Basis, columns: Mapping[str, Floats]) -> Iterator[Floats]:
        centred = {name: columns[name] - basis.learnt.get(name, 0.0) for name in self.names}
        for term in self._factors:
            yield reduce(_pairs, ((centred if term[1:] else columns)[name] for name in term))

    def fitted_to(self, penalty: Penalty, spans: Mapping[str, range]) -> Penalty:
        """A term's weight counts its own features, and not those of its descendants.

        By the tree's own default, a main effect would enter so late as to bring all its products.
        """
        if isinstance(penalty, TreeL2):
            weights = np.sqrt([len(span) for span in spans.values()])
            if (given := checked_weights(penalty.weights, list(spans))) is not None:
                weights *= np.nan_to_num(given, nan=1.0)
            penalty = replace(penalty, weights=weights.tolist())
        return super().fitted_to(penalty, spans)

    def _refuse_too_many(self, features: int) -> None:
        if features > MOST_FEATURES:
            raise InputError(
                f"The products of these {len(self.names):,} columns make over "
                f"{MOST_FEATURES:,} features.",
                "Name fewer in `columns=`, or lower `degree=`.",
            )


def _pairs(left: Floats, right: Floats) -> Floats:
    """Each feature on the left times each on the right."""
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
