"""Fit one peer on one split and print its test RMSE as JSON. Run by a Python that has FLAML and SMT installed."""

import json
import sys
import time

import numpy as np
import pandas as pd


def flaml(x, y, x_test, seconds):
    from flaml import AutoML

    search = AutoML()
    search.fit(x, y, task="regression", metric="rmse", time_budget=float(seconds), seed=0, verbose=0)
    return search.predict(x_test)


def kriging(x, y, x_test):
    from smt.surrogate_models import KRG

    model = KRG(corr="matern52", eval_noise=True, print_global=False)
    model.set_training_values(x, y)
    model.train()
    return model.predict_values(x_test).ravel()


def main(peer, train_path, test_path, target, *options):
    start = time.perf_counter()
    train, test = pd.read_csv(train_path), pd.read_csv(test_path)
    x, x_test = (table.drop(columns=target).to_numpy(float) for table in (train, test))
    predicted = {"flaml": flaml, "smt": kriging}[peer](x, train[target].to_numpy(float), x_test, *options)
    rmse = float(np.sqrt(np.mean((predicted - test[target].to_numpy()) ** 2)))
    print(json.dumps({"test_rmse": rmse, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
