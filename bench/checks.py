"""Recomputes the dual objective and the optimality violation from a model's coefficients, in
double precision and with none of hinge's code."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances, pairwise_distances, pairwise_kernels


def unpack_pairs(solution, y):
    """Unpacks LIBSVM's layout, where a vector has a coefficient against each other class."""
    rows, coefficients = np.array(solution["rows"], int), np.array(solution["coefficients"])
    classes = solution.get("classes")
    if classes is None:
        return [{"rows": rows, "coefficients": coefficients[0]}]
    members = [np.flatnonzero(y[rows] == label) for label in classes]
    return [
        {
            "rows": np.r_[rows[members[i]], rows[members[j]]],
            "coefficients": np.r_[
                abs(coefficients[j - 1, members[i]]), -abs(coefficients[i, members[j]])
            ],
            "positive": classes[i],
            "negative": classes[j],
        }
        for i, j in combinations(range(len(classes)), 2)
    ]


def kernel_matrix(job, x, z, threads=1):
    """K(x, z) by scikit-learn's functions, for the checks and for its own precomputed kernels."""
    name, gamma = job["kernel"], job["gamma"]
    if name == "rational":
        alpha = job["alpha"]
        return (1 + gamma / alpha * euclidean_distances(x, z, squared=True)) ** -alpha
    if name == "sum":
        return sum(pairwise_kernels(x, z, "rbf", gamma=each) for each in (gamma, gamma / 2))
    if name == "intersection":  # min(a, b) = (a + b - |a - b|) / 2, which has a compiled loop
        values = pairwise_distances(x, z, "manhattan", n_jobs=threads)
        values -= np.asarray(x.sum(axis=1)).reshape(-1, 1)
        values -= np.asarray(z.sum(axis=1)).reshape(1, -1)
        values *= -0.5
        return values
    name = {"lambda": "laplacian", "chi-squared": "chi2"}.get(name, name)
    settings = {key: job[key] for key in ("gamma", "degree", "coef0")}
    return pairwise_kernels(x, z, name, filter_params=True, n_jobs=threads, **settings)


def kernel_times(job, x, rows, support, weights):
    """K(x[rows], x[support]) @ weights."""
    if job["kernel"] == "linear":
        return x[rows] @ (x[support].T @ weights)
    if job["kernel"] == "precomputed":
        return x[np.ix_(rows, support)] @ weights
    vectors = x[support]

    def block(part):
        return kernel_matrix(job, x[part], vectors) @ weights

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.vstack(list(pool.map(block, np.array_split(rows, 1 + len(rows) // 400))))


def outputs(job, x, y, machines):
    """For each machine: its training rows, their coefficients, and their outputs without bias."""
    if sparse.issparse(x) and x.shape[1] <= 1000:
        x = x.toarray()
    lengths = [len(machine["rows"]) for machine in machines]
    all_rows, values = (
        np.concatenate([m[key] for m in machines]) for key in ("rows", "coefficients")
    )
    columns = np.repeat(np.arange(len(machines)), lengths)
    coefficients = sparse.csc_matrix((values, (all_rows, columns)), (len(y), len(machines)))
    support = np.unique(all_rows)

    users = defaultdict(list)  # a class, or None for all rows: the machines that train on it
    for m, machine in enumerate(machines):
        for side in (machine["positive"], machine["negative"]) if "negative" in machine else [None]:
            users[side].append(m)
    pieces = [[] for _ in machines]
    for side, using in users.items():
        rows = np.arange(len(y)) if side is None else np.flatnonzero(y == side)
        beta = coefficients[:, using].toarray()
        sums = kernel_times(job, x, rows, support, beta[support])
        for k, m in enumerate(using):
            pieces[m].append((rows, beta[rows, k], sums[:, k]))
    return [map(np.concatenate, zip(*piece)) for piece in pieces]


def violation(gradient, beta, low, high):
    """How much steeper a variable that can fall is than one that can rise; 0 at the optimum. A
    single-precision solver's bounds are rounded, hence the allowance."""
    can_fall, can_rise = beta > low * (1 - 1e-6), beta < high * (1 - 1e-6)
    return max(0, gradient[can_fall].max(initial=-np.inf) - gradient[can_rise].min(initial=np.inf))


def judge(job, y, beta, f):
    """One machine's objective and violation, for coefficients beta = alpha y and f = K beta."""
    method, c, half_norm = job["method"], job["c"], beta @ f / 2
    if method == "one_class":
        return half_norm, violation(f, beta, 0, 1)
    objective, gradient = half_norm - y @ beta, f - y
    if method in ("svr", "nu_svr"):
        up, down = np.maximum(beta, 0), np.minimum(beta, 0)
        if method == "nu_svr":
            return objective, max(violation(gradient, up, 0, c), violation(gradient, down, -c, 0))
        epsilon, bound, zero = job["epsilon"], np.full(len(y), c), np.zeros(len(y))
        both = np.r_[gradient + epsilon, gradient - epsilon], np.r_[up, down]
        worst = violation(*both, np.r_[zero, -bound], np.r_[bound, zero])
        return objective + epsilon * abs(beta).sum(), worst
    if method == "nu":  # the model has margins at 1; the objective is for multipliers in [0, 1]
        c = abs(beta).sum() / (job["nu"] * len(y))
        positive = violation(gradient[y > 0], beta[y > 0], 0, c)
        return half_norm / c**2, max(positive, violation(gradient[y < 0], beta[y < 0], -c, 0))
    return objective, violation(gradient, beta, np.minimum(c * y, 0), np.maximum(c * y, 0))


def relative_gap(c, half_norm, margins, objective):
    primal = half_norm + c * np.maximum(0, 1 - margins).sum()
    return (primal + objective) / primal


def check_machines(job, data, machines):
    found = {"objective": 0, "violation": 0}
    for machine, (rows, beta, f) in zip(machines, outputs(job, data.x, data.y, machines)):
        y = data.y[rows]
        if "positive" in machine:
            y = np.where(y == machine["positive"], 1.0, -1.0)
        objective, worst = judge(job, y, beta, f)
        found["objective"] += objective
        found["violation"] = max(found["violation"], worst)
        if job["kernel"] == "linear" and "bias" in machine:
            found["gap"] = relative_gap(
                job["c"], beta @ f / 2, y * (f + machine["bias"]), objective
            )
    return found


def check(job, data, result):
    """Replaces the bulky parts of a worker's result with the figures that follow from them."""
    if "solution" in result:
        result["machines"] = unpack_pairs(result.pop("solution"), data.y)
    if "machines" in result:
        result |= check_machines(job, data, result.pop("machines"))
    if "weights" in result:  # LIBLINEAR's own problem, whose bias is one more weight
        w = np.array(result.pop("weights"))
        margins = np.where(data.y == result.pop("positive"), 1, -1) * (data.x @ w[:-1] + w[-1])
        result["gap"] = relative_gap(job["c"], w @ w / 2, margins, result["objective"])
    if "predictions" in result:
        predictions = np.array(result.pop("predictions"))
        if job["method"] in ("svr", "nu_svr"):
            result["test_mse"] = np.mean((predictions - data.test_y) ** 2)
            result["test_r_squared"] = 1 - result["test_mse"] / np.var(data.test_y)
        else:
            truth = 1 if job["method"] == "one_class" else data.test_y
            result["test_accuracy"] = np.mean(predictions == truth)
    return result
