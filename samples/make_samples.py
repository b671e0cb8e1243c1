"""Write the sample files again: python samples/make_samples.py (needs scikit-learn).

The cats and dogs are made up. The others are real predictions, by models trained here on two
data sets that scikit-learn bundles; README.md in this folder credits them.
"""

import csv
import random
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

FOLDER = Path(__file__).parent


def write_csv(name, header, rows):
    path = FOLDER / name
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def cats_and_dogs():
    pairs = [("chat", "chat")] * 15 + [("chien", "chat")] * 7
    pairs += [("chat", "chien")] * 6 + [("chien", "chien")] * 10
    random.Random(38).shuffle(pairs)
    header = ("photo", "attendu", "prédit")
    rows = [(f"photo_{number:02}.jpg", *pair) for number, pair in enumerate(pairs, 1)]
    write_csv("cats_dogs.csv", header, rows)

    book = Workbook()
    sheet = book.active
    sheet.title = "Photos"
    for row in (header, *rows):
        sheet.append(row)
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = 16
    book.save(FOLDER / "cats_dogs.xlsx")


def split(data):
    """Row numbers to train on, and the others to test on."""
    train, test = train_test_split(
        range(len(data.target)), test_size=0.5, stratify=data.target, random_state=0
    )
    return train, sorted(test)


def digits():
    data = load_digits()
    train, test = split(data)
    models = {
        "v1": GaussianNB(),
        "v2": DecisionTreeClassifier(random_state=0),
        "v3": KNeighborsClassifier(),
    }
    answers = {
        name: model.fit(data.data[train], data.target[train]).predict(data.data[test])
        for name, model in models.items()
    }
    ids, truth = [f"digit_{row:04}" for row in test], data.target[test]
    header = ("id", "truth", "predicted")
    write_csv("digits.csv", header, zip(ids, truth, answers["v1"], strict=True))
    write_csv(
        "digits_versions.csv",
        ("id", "truth", *answers),
        zip(ids, truth, *answers.values(), strict=True),
    )
    for name, predicted in answers.items():
        write_csv(f"campaign/{name}.csv", header, zip(ids, truth, predicted, strict=True))


def breast_cancer():
    data = load_breast_cancer()
    train, test = split(data)
    # Three measurements out of thirty, so that the model makes mistakes worth studying.
    features = data.data[:, [0, 1, 4]]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(features[train], data.target[train])
    malignant = list(data.target_names).index("malignant")
    scores = model.predict_proba(features[test])[:, malignant]
    rows = [
        (
            f"tumour_{row:03}",
            data.target_names[data.target[row]],
            "malignant" if score >= 0.5 else "benign",
            f"{score:.4f}",
            "small" if features[row, 0] < 12 else "medium" if features[row, 0] < 16 else "large",
        )
        for row, score in zip(test, scores, strict=True)
    ]
    write_csv("breast_cancer.csv", ("id", "truth", "predicted", "p_malignant", "size"), rows)


if __name__ == "__main__":
    cats_and_dogs()
    digits()
    breast_cancer()
