"""Invented tests. Each takes settings in the unit cube and gives one run's x and y, before noise."""

import numpy as np


def softening(u, random):
    x = np.linspace(0, 12, 50)
    peak, residual, at = 150 + 200 * u[0] * (1 + u[1]), 120 + 60 * u[0], 1.2 + 3 * u[2] + u[3]
    return x, residual * (1 - np.exp(-2 * x / at)) + (peak - residual) * x / at * np.exp(1 - x / at)


def breakthrough(u, random):
    x = np.sort(np.r_[0, random.uniform(0, 100, 58), 100])
    return x, (0.7 + 0.3 * u[2]) / (1 + np.exp(-(x - 20 - 45 * u[0] - 15 * u[0] * u[3]) / (2 + 4 * u[1])))


def discharge(u, random):
    x = np.linspace(0, 30, 61)[: random.integers(30, 62) if random.random() < 0.4 else 61]
    return x, 10 ** (1.2 * u[0]) * np.exp(-((x / (6 + 14 * u[1])) ** (1 + u[2]))) + 0.3 * u[3] + 0.1


def oedometer(u, random):
    stiffness, load = 20 + 30 * u[0], np.r_[np.linspace(0, 1, 25), np.linspace(1, 0, 25)[1:]]
    top = (100 / stiffness) ** (1 / (1.3 + 0.4 * u[1]))
    loading = top * load ** (1 / (1.3 + 0.4 * u[1]))
    return np.where(np.arange(49) < 25, loading, top * (1 - (0.2 + 0.3 * u[2]) * (1 - load**0.7))), 100 * load


def ringing(u, random):
    x = np.linspace(0, 3, 80)
    return x, (1 + u[0]) * np.exp(-(0.5 + u[1]) * x) * np.cos((5 + 3 * u[2]) * x) + 0.3 * u[3]


def sieving(u, random):
    x = np.geomspace(0.045, 8, 16)
    return x, 100 * (1 - np.exp(-((x / 10 ** (u[0] - 0.6 + 0.3 * u[1] * u[2])) ** (0.9 + 1.3 * u[1]))))


def residence(u, random):
    x, tanks, mean = np.linspace(0.1, 40, 70), 3 + 9 * u[0], 6 + 12 * u[1] + 3 * u[2] ** 2
    return x, (x / mean) ** tanks * np.exp(tanks * (1 - x / mean)) * np.sqrt(tanks) / mean


def heckel(u, random):
    x = np.linspace(5, 300, random.integers(15, 40))
    return x, 1 - (0.55 - 0.15 * u[0]) * np.exp(-x / (60 + 200 * u[1] * (1 + 0.3 * u[2])))


def cycles(u, random):
    phase = np.linspace(0, 2.5 * np.pi, 90)
    return np.sin(phase), (1 + 2 * u[0]) * np.tanh((1 + 2 * u[1]) * np.sin(phase + 0.1 + 0.4 * u[2]))


def torque(u, random):
    x = np.linspace(0, 10, 100)[: random.integers(60, 101) if random.random() < 0.3 else 100]
    return x, 2 + u[3] + (1 + 3 * u[0]) / (1 + np.exp(-3 * (x - 2 - 3 * u[1]))) * np.exp(-0.15 * u[2] * x)


DEVELOPED_ON = softening, breakthrough, discharge, oedometer, ringing, sieving
UNSEEN = residence, heckel, cycles, torque
