import numpy as np

from core.tables.building import build_dataset
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.support import full_factorial


def table_of(**columns):
    return make_table("test", {name.replace("_", " "): cells for name, cells in columns.items()})


def roles_of(table, **named):
    choices = guess_choices(table, **named)
    return choices.targets, choices.inputs


def dataset_of(table, target=None):
    choices = guess_choices(table, targets=[target] if target else [])
    return build_dataset(table, choices, choices.targets[0])


def factorial(*levels):
    return full_factorial(*levels).T


def hypercube(random, rows, count):
    return np.array([(random.permutation(rows) + random.random(rows)) / rows for _ in range(count)])


def noisy(random, values, share=0.1):
    return values + share * np.std(values) * random.normal(size=len(values))


def content(table):
    return [(column.header, column.unit, column.kind, _values(column)) for column in table.columns]


def _values(column):
    if column.kind in ("number", "date"):
        return [None if np.isnan(value) else value for value in column.numbers.tolist()]
    labels, indices = column.categories
    return [None if np.isnan(index) else labels[int(index)] for index in indices]
