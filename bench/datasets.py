"""The data sets, as recipes that are followed only when a row runs."""

import gzip
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_files
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import MinMaxScaler, StandardScaler


class Unavailable(Exception):
    """A row cannot run here."""


@dataclass(frozen=True)
class Data:
    x: np.ndarray | sparse.csr_matrix
    y: np.ndarray
    test_x: np.ndarray | sparse.csr_matrix
    test_y: np.ndarray

    def first(self, rows):
        return replace(self, x=self.x[:rows], y=self.y[:rows])

    def thinned(self, rows):
        """At most that many rows, evenly spread, since some files are sorted by class."""
        step = -(-len(self.y) // rows)
        return replace(self, x=self.x[::step], y=self.y[::step])

    @property
    def bytes(self):
        x = self.x
        arrays = (x.data, x.indices, x.indptr) if sparse.issparse(x) else (x,)
        return sum(array.nbytes for array in (*arrays, self.y))


@dataclass(frozen=True)
class Recipe:
    load: Callable[[], Data]

    def then(self, change):
        return Recipe(lambda: change(self.load()))

    def first(self, rows):
        return self.then(lambda data: data.first(rows))

    def tested_on(self, rows):
        return self.then(
            lambda data: replace(data, test_x=data.test_x[:rows], test_y=data.test_y[:rows])
        )

    def split(self):
        """A random quarter of the training rows becomes the test part."""

        def divide(data):
            order = np.random.default_rng(1).permutation(len(data.y))
            test, train = np.split(order, [len(order) // 4])
            return Data(data.x[train], data.y[train], data.x[test], data.y[test])

        return self.then(divide)

    def only(self, classes):
        def choose(data):
            train, test = (np.isin(y, classes) for y in (data.y, data.test_y))
            return Data(data.x[train], data.y[train], data.test_x[test], data.test_y[test])

        return self.then(choose)

    def against_rest(self, classes):
        def sign(y):
            return np.where(np.isin(y, classes), 1.0, -1.0)

        return self.then(lambda data: replace(data, y=sign(data.y), test_y=sign(data.test_y)))

    def scaled(self, scaler=None):
        """Features to [-1, 1], by the training part's ranges."""
        scaler = scaler or MinMaxScaler((-1, 1))

        def scale(data):
            scaler.fit(data.x)
            return replace(data, x=scaler.transform(data.x), test_x=scaler.transform(data.test_x))

        return self.then(scale)

    def standardised(self):
        return self.scaled(StandardScaler())

    def gram(self, gamma):
        def multiply(data):
            x, test_x = (rbf_kernel(rows, data.x, gamma) for rows in (data.x, data.test_x))
            return replace(data, x=x, test_x=test_x)

        return self.then(multiply)


def read(path):
    """A file and its test part, NAME.t; without one, the first training rows stand in."""
    test = Path(f"{path}.t")
    x, y, test_x, test_y = load_svmlight_files([path, test if test.exists() else path])
    if not test.exists():
        test_x, test_y = test_x[:5000], test_y[:5000]
    if x.nnz > x.shape[0] * x.shape[1] / 2:
        x, test_x = x.toarray(), test_x.toarray()
    return Data(x, y, test_x, test_y)


def public_file(name):
    folder = os.environ.get("HINGE_DATA_DIR")
    if not folder or not Path(folder, name).exists():
        raise Unavailable(f"needs {name} in HINGE_DATA_DIR")
    return Path(folder, name)


def public(name):
    return Recipe(cache(lambda: read(public_file(name))))


def standardise(values):
    return StandardScaler().fit_transform(np.asarray(values, float).reshape(len(values), -1))


def table(name, label, to_target=np.asarray, **layout):
    """Measurements are standardised, each category is a column of 0 and 1, and rows with a gap are
    left out. Evenly spread training rows stand in for a test part."""

    def load():
        frame = pd.read_csv(public_file(f"tables/{name}"), **layout).dropna()
        y = np.asarray(to_target(frame.pop(label)), float).ravel()
        x = standardise(frame.select_dtypes("number"))
        if not (words := frame.select_dtypes(exclude="number")).empty:
            x = np.hstack([x, pd.get_dummies(words, dtype=float)])
        step = 1 + len(y) // 5000
        return Data(x, y, x[::step], y[::step])

    return Recipe(load)


def test_input(name):
    return Recipe(lambda: read(Path(__file__).parents[1] / "tests/inputs" / name))


@cache
def load_fashion():
    def array(name, header):
        with gzip.open(f"/usr/share/datasets/fashion-mnist/{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=header).astype(float)

    def part(name):
        return array(f"{name}-images-idx3", 16).reshape(-1, 784) / 255, array(
            f"{name}-labels-idx1", 8
        )

    try:
        return Data(*part("train"), *part("t10k"))
    except FileNotFoundError as error:
        raise Unavailable("needs Debian's dataset-fashion-mnist") from error


fashion = Recipe(load_fashion)


def generated(draw, rows):
    """draw(random, count) gives x and y; the last 10,000 rows are the test part."""

    def load():
        x, y = draw(np.random.default_rng(1), rows + 10_000)
        return Data(x[:rows], y[:rows], x[rows:], y[rows:])

    return Recipe(load)


def clusters(rows, features=20, classes=2, spread=0.3, shares=None):
    """Each class is eight Gaussian clusters, centred at random in a cube."""

    def draw(random, count):
        centres = random.uniform(-1, 1, (classes, 8, features))
        y = random.choice(classes, count, p=shares)
        noise = spread * random.standard_normal((count, features))
        return centres[y, random.integers(8, size=count)] + noise, y.astype(float)

    return generated(draw, rows)


def chessboard(rows, cells=10):
    """Two classes on alternate cells, so that the best gamma is far above the default."""

    def draw(random, count):
        x = random.uniform(0, cells, (count, 2))
        return x, np.floor(x).sum(axis=1) % 2

    return generated(draw, rows)


def many_classes(classes, rows=5, features=16):
    """A few rows around each class's centre, and 500 more to test on."""

    def load():
        random = np.random.default_rng(1)
        y = np.r_[np.repeat(np.arange(classes), rows), random.integers(classes, size=500)]
        x = random.standard_normal((classes, features))[y]
        x += 0.5 * random.standard_normal(x.shape)
        return Data(x[:-500], y[:-500].astype(float), x[-500:], y[-500:].astype(float))

    return Recipe(load)


def waves(rows):
    """Regression: a smooth function of eight features, and noise."""

    def draw(random, count):
        x = random.uniform(-1, 1, (count, 8))
        y = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + x[:, 3]
        return x, y + 0.1 * random.standard_normal(count)

    return generated(draw, rows)


def documents(rows, entries=100, width=20_000):
    """Sparse rows of about unit length, labelled by a hyperplane and noise."""

    def draw(random, count):
        band = width // entries  # one entry in each band, so columns come sorted and distinct
        columns = random.integers(band, size=(count, entries), dtype=np.int32)
        columns += np.arange(0, width, band, dtype=np.int32)
        values = random.uniform(0, (3 / entries) ** 0.5, count * entries)
        starts = np.arange(0, values.size + 1, entries)
        x = sparse.csr_matrix((values, columns.ravel(), starts), (count, width))
        score = x @ random.standard_normal(width) + 0.3 * random.standard_normal(count)
        return x, np.where(score > np.median(score), 1.0, -1.0)

    return generated(draw, rows)
