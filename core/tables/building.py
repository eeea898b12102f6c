"""From a table and the user's choices to the numbers that a model is fitted to."""

import numpy as np

from core.tables.choices import Choices
from core.tables.dataset import Dataset, Variable
from core.tables.table import Column, Table


def variable_of(column: Column, choices: Choices) -> Variable:
    categories = () if choices.kinds[column.header] in ("number", "date") else column.categories[0]
    return Variable(column.header, column.name, choices.units.get(column.header, column.unit), categories)


def build_dataset(table: Table, choices: Choices, target: str) -> Dataset:
    inputs = [table.column(header) for header in choices.inputs]
    y = table.column(target).numbers
    rows = np.flatnonzero(~np.isnan(y))
    x = np.column_stack([column.values(choices.kinds[column.header]) for column in inputs])[rows]
    excluded = np.isin(rows, [row for exclusion in choices.exclusions for row in exclusion.rows])
    groups = np.unique(x, axis=0, return_inverse=True)[1]
    variables = tuple(variable_of(column, choices) for column in inputs)
    target_variable = variable_of(table.column(target), choices)
    return Dataset(variables, target_variable, x, y[rows], rows, groups, excluded, np.zeros(len(rows), bool))
