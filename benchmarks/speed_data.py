"""Seeded predictions for the speed benchmark: python speed_data.py PATH ROWS [FILES]."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

ANIMALS = ["cat", "dog", "bird", "horse", "sheep", "cow", "bear", "zebra", "giraffe", "elephant"]
CHUNK = 1_000_000


def labelled(rows: int, names: list[str], seed: int = 0, first: int = 0) -> pl.DataFrame:
    """A model that answers at random one time in five, and is otherwise right."""
    draw = np.random.default_rng(seed)
    truth = draw.integers(len(names), size=rows)
    answers = np.where(draw.random(rows) < 0.8, truth, draw.integers(len(names), size=rows))
    labels = pl.Series(names)
    ids = np.arange(first, first + rows)
    return pl.DataFrame({"id": ids, "truth": labels[truth], "pred": labels[answers]})


def scored(rows: int) -> pl.DataFrame:
    draw = np.random.default_rng(0)
    is_cat = draw.random(rows) < 0.3
    score = (1 / (1 + np.exp(-draw.normal(3 * is_cat - 1.5, 1.5)))).round(6)
    labels = pl.Series(["dog", "cat"])
    truth, answers = (labels[said.astype(int)] for said in (is_cat, score >= 0.5))
    return pl.DataFrame({"id": np.arange(rows), "truth": truth, "pred": answers, "p_cat": score})


def write(path: Path, rows: int, files: int = 0) -> None:
    if files:
        path.mkdir()
        for seed in range(files):
            labelled(rows, ANIMALS, seed).write_csv(path / f"run{seed}.csv")
    elif path.suffix == ".xlsx":
        labelled(rows, ANIMALS).write_excel(path)
    elif path.stem.startswith("scored"):
        scored(rows).write_csv(path)
    else:
        with path.open("wb") as file:
            for first in range(0, rows, CHUNK):
                chunk = labelled(min(CHUNK, rows - first), ANIMALS, first, first)
                chunk.write_csv(file, include_header=not first)


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
