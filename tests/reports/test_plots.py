from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

import finalist
from finalist import InputError, LossTable
from finalist.models.sparse import L0, L1, GroupL2, SparseRegressor, fit_path, fit_subsets
from tests.reports.reading import contest, linear_data

X, Y = linear_data()
SPREADS = np.std([*X.values()], axis=1)


def dots(ax, marker):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() == marker])


def names_in(ax):
    return [*ax.texts] or ax.get_yticklabels()


def test_candidates_stand_at_their_figures_on_the_callers_axes():
    selection = contest(["a", "b", "c"], tolerance=0.2)
    ax = Figure().add_subplot()
    assert finalist.plot_candidates(selection, ax=ax) is ax
    assert [label.get_text() for label in names_in(ax)] == ["c", "b", "a"]
    assert dots(ax, "D").tolist() == [[selection.estimate, 1]]
    spans = {tuple(pair) for line in ax.lines for pair in zip(*[iter(line.get_xdata())] * 3)}  # noqa: B905
    assert {each.interval for each in selection.candidates} == {span[:2] for span in spans}
    best = selection.candidates[2].estimate
    assert sorted(ax.patches[0].get_bbox().intervalx) == pytest.approx([best - 0.2, best])


def test_the_band_of_a_loss_lies_above_the_best():
    selection = finalist.select(LossTable({"a": [3.0, 5], "b": [1.0, 3]}), tolerance=0.5)
    band = finalist.plot_candidates(selection).patches[0]
    assert sorted(band.get_bbox().intervalx) == [2, 2.5]


def test_hopeless_candidates_do_not_squeeze_the_rest(random):
    losses = {name: random.random(50) for name in "abc"} | {"d": [1e9] * 50, "e": [np.inf] * 50}
    ax = finalist.plot_candidates(finalist.select(LossTable(losses)))
    assert ax.get_xlim()[1] < 1
    assert dots(ax, ">").tolist() == [[ax.get_xlim()[1], row] for row in (3, 4)]


@pytest.mark.parametrize("width", [3.7, 8.4])
@pytest.mark.parametrize("plot", [finalist.plot_candidates, finalist.plot_costs])
def test_long_names_stay_distinct_apart_and_inside(plot, width):
    names = [f"{'organisation/' * 8}model-{number}{'/checkpoint' * 8}" for number in range(30)]
    ax = plot(contest(names), width=width)
    ax.figure.draw_without_rendering()
    labels = names_in(ax)
    assert len({label.get_text() for label in labels}) == len(labels)
    assert len(labels) == 30 or plot is finalist.plot_costs
    boxes = [label.get_window_extent() for label in labels]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)
    assert ax.bbox.width > 0.5 * ax.figure.bbox.width


def test_costs():
    selection = contest(["a", "b", "c"])
    assert dots(finalist.plot_costs(selection), "D").tolist() == [[5, selection.estimate]]
    with pytest.raises(InputError, match="no costs"):
        finalist.plot_costs(contest(["a", "b"], costs=False))


def test_the_lasso_path_is_that_of_fit_path_and_passes_through_the_model():
    model = SparseRegressor(L1()).fit(X, Y)
    ax = finalist.plot_path(model)
    (alphas, first), (_, second) = (line.get_data() for line in ax.lines[:2])
    exact = fit_path(X, Y, L1(), alphas=alphas, max_gap=1e-10).coefs * SPREADS
    assert np.column_stack([first, second]) == pytest.approx(exact[:, :2], abs=0.01)
    assert second[alphas == model.alpha_] == pytest.approx(model.coef_[1] * SPREADS[1])
    assert [text.get_text() for text in ax.get_legend().get_texts()][1:3] == ["a", "b"]
    curve = dots(finalist.plot_cross_validation(model), "D")
    assert curve.tolist() == [[model.alpha_, model.selection_.estimate]]


def test_a_groups_size_is_the_norm_of_its_standardised_coefficients():
    model = SparseRegressor(GroupL2({"pair": ["c", "a"]}, ungrouped="keep")).fit(X, Y)
    ax, scaled = finalist.plot_groups(model), model.coef_ * SPREADS
    assert [label.get_text() for label in names_in(ax)] == sorted(
        model.groups_, key=lambda name: -9 if name == "pair" else -abs(scaled[list(X).index(name)])
    )
    widths = [bar.get_width() for bar in ax.patches[:2]]
    assert widths == pytest.approx([np.hypot(scaled[0], scaled[2]), scaled[1]])


def test_the_path_of_best_subsets_ends_at_the_pick():
    model = SparseRegressor(L0()).fit(X, Y)
    sizes, first = finalist.plot_path(model).lines[0].get_data()
    assert sizes.tolist() == [*range(int(model.alpha_) + 1)]
    assert first == pytest.approx(fit_subsets(X, Y, sizes=sizes).coefs[:, 0] * SPREADS[0])


def test_a_model_that_has_no_path():
    with pytest.raises(InputError, match="not picked from a list"):
        finalist.plot_path(SparseRegressor(L1(), alpha=0.1).fit(X, Y))
