"""Write the files for `make demo`, from data that scikit-learn ships."""

import sys
from pathlib import Path

import polars as pl
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def write_digit_predictions(folder):
    """What six classifiers, the simplest first, predict for digits that they never saw."""
    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
    models = {
        "naive_bayes": GaussianNB(),
        "decision_tree": DecisionTreeClassifier(random_state=0),
        "linear_discriminant": LinearDiscriminantAnalysis(),
        "nearest_neighbours": KNeighborsClassifier(),
        "random_forest": RandomForestClassifier(random_state=0),
        "support_vectors": SVC(),
    }
    predictions = {
        name: each.fit(X_train, y_train).predict(X_test) for name, each in models.items()
    }
    pl.DataFrame({"digit": y_test, **predictions}).write_csv(folder / "digits_predictions.csv")


def write_tumours(folder):
    """Ten measurements of cell nuclei. Each is a group: its mean, its error and its worst value."""
    data = load_breast_cancer()
    features = data.feature_names.tolist()
    table = pl.DataFrame(data.data, schema=features)
    table.with_columns(diagnosis=data.target_names[data.target]).write_csv(folder / "tumours.csv")
    groups = [name.removeprefix("mean ") for name in features[:10]] * 3
    pl.DataFrame({"group": groups, "feature": features}).write_csv(folder / "tumour_groups.csv")


if __name__ == "__main__":
    destination = Path(sys.argv[1])
    destination.mkdir(parents=True, exist_ok=True)
    write_digit_predictions(destination)
    write_tumours(destination)
