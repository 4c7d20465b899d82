"""Writes the tables for stdlib/multivariate."""

import itertools
from collections.abc import Iterator

import numpy as np
from container_tables import (
    LARGE,
    TINY,
    Value,
    case,
    covariance,
    factor,
    normal,
    positive,
    rejection,
    row,
    simplex,
    vec,
    write,
)
from scipy import linalg, special, stats  # type: ignore[import-untyped]

INDEFINITE = vec([[1, 2], [2, 1]])


def gaussian(y: Value, mu: Value, S: Value) -> Value:
    return np.sum(stats.multivariate_normal(cov=S).logpdf(vec(y) - vec(mu)))


def student(y: Value, nu: float, mu: Value, S: Value) -> Value:
    return np.sum(stats.multivariate_t(shape=S, df=nu).logpdf(vec(y) - vec(mu)))


def elliptical() -> Iterator[str]:
    for y, mu in [
        (normal(TINY), row(normal(TINY))),
        (list(normal(2, TINY)), normal(TINY)),
        (row(normal(LARGE)), normal(LARGE)),
        ([row(y) for y in normal(2, LARGE)], list(normal(2, LARGE))),
    ]:
        n = np.shape(y)[-1]
        yield case(
            "[multi_normal_lpdf(y | mu, SYM(S)), multi_normal_prec_lpdf(y | mu, SYM(S)), "
            "multi_student_t_lpdf(y | nu, mu, SYM(S))]",
            lambda y, nu, mu, S: row(
                [gaussian(y, mu, S), gaussian(y, mu, linalg.inv(S)), student(y, nu, mu, S)]
            ),
            y,
            3.5,
            mu,
            covariance(n),
        )
        yield case(
            "[multi_normal_cholesky_lpdf(y | mu, TRIL(L)), "
            "multi_student_t_cholesky_lpdf(y | nu, mu, TRIL(L))]",
            lambda y, nu, mu, L: row([gaussian(y, mu, L @ L.T), student(y, nu, mu, L @ L.T)]),
            y,
            3.5,
            mu,
            factor(n),
        )
    for n in [TINY, LARGE]:
        yield case(
            "[multi_gp_lpdf(y | SYM(S), w), multi_gp_cholesky_lpdf(y | TRIL(L), w)]",
            lambda y, S, L, w: row(
                [sum(gaussian(y[i], 0, C / w[i]) for i in range(2)) for C in (S, L @ L.T)]
            ),
            normal(2, n),
            covariance(n),
            factor(n),
            positive(2),
        )
    y, S = normal(2), covariance(2)
    yield case("multi_normal_lpdf(rep_array(y, 0) | y, SYM(S))", lambda y, S: 0.0, y, S)
    yield rejection("multi_normal_lpdf(y | y, S)", "rejects positive definite", y=y, S=INDEFINITE)
    yield rejection("multi_normal_prec_lpdf(y | y, S)", "rejects positive definite", y=y, S=INDEFINITE)
    yield rejection("multi_normal_cholesky_lpdf(y | y, S)", "rejects lower-triangular", y=y, S=S)
    yield rejection("multi_normal_cholesky_lpdf(y | y, L)", "rejects positive", y=y, L=-factor(2))
    yield rejection("multi_normal_lpdf(y | mu, S)", "rejects mu[2]", y=y, mu=vec([0, np.inf]), S=S)
    yield rejection("multi_normal_lpdf(y | mu, S)", "fails sizes must match", y=y, mu=normal(3), S=S)
    yield rejection("multi_normal_lpdf({y, y} | {y, y, y}, S)", "fails sizes must match", y=y, S=S)
    yield rejection("multi_student_t_lpdf(y | 0, y, S)", "rejects positive", y=y, S=S)
    yield rejection("multi_gp_lpdf([y'] | S, [-1]')", "rejects positive", y=y, S=S)


def factor_jacobian(L: Value) -> Value:
    """Of the map from L to L L'."""
    return len(L) * np.log(2) + np.arange(len(L), 0, -1) @ np.log(np.diag(L))


def lkj(R: Value, eta: float) -> Value:
    """With the constant as a product of beta functions, equation 16 of Lewandowski, Kurowicka and Joe."""
    k = np.arange(1, len(R))
    shape = eta + (k - 1) / 2
    return (eta - 1) * np.linalg.slogdet(R)[1] - k @ (
        (2 * shape - 1) * np.log(2) + special.betaln(shape, shape)
    )


def correlation(S: Value) -> Value:
    return S / np.sqrt(np.outer(np.diag(S), np.diag(S)))


def matrices() -> Iterator[str]:
    for n in [TINY, LARGE]:
        yield case(
            "[wishart_lpdf(SYM(W) | nu, SYM(S)), inv_wishart_lpdf(SYM(W) | nu, SYM(S))]",
            lambda W, nu, S: row([law(nu, S).logpdf(W) for law in (stats.wishart, stats.invwishart)]),
            covariance(n),
            7.5,
            covariance(n),
        )
        yield case(
            "[wishart_cholesky_lpdf(TRIL(W) | nu, TRIL(S)), "
            "inv_wishart_cholesky_lpdf(TRIL(W) | nu, TRIL(S))]",
            lambda W, nu, S: row(
                [
                    law(nu, S @ S.T).logpdf(W @ W.T) + factor_jacobian(W)
                    for law in (stats.wishart, stats.invwishart)
                ]
            ),
            factor(n),
            7.5,
            factor(n),
        )
        yield case(
            "lkj_corr_lpdf(quad_form_diag(SYM(S), inv_sqrt(diagonal(S))) | eta)",
            lambda S, eta: lkj(correlation(S), eta),
            covariance(n),
            2.5,
        )
        yield case(
            "lkj_corr_cholesky_lpdf(cholesky_decompose(quad_form_diag(SYM(S), inv_sqrt(diagonal(S)))) | eta)",
            lambda S, eta: (
                lkj(correlation(S), eta)
                + np.arange(len(S))[::-1] @ np.log(np.diag(linalg.cholesky(correlation(S))))
            ),
            covariance(n),
            1.0,
        )
    yield case(
        "lkj_cov_lpdf(SYM(S) | mu, sigma, eta)",
        lambda S, mu, sigma, eta: (
            lkj(correlation(S), eta)
            + stats.lognorm(sigma, scale=np.exp(mu)).logpdf(np.sqrt(np.diag(S))).sum()
        ),
        covariance(2),
        normal(2),
        positive(2),
        2.5,
    )
    S = covariance(2)
    yield rejection("wishart_lpdf(S | 1, S)", "rejects greater than 1", S=S)
    yield rejection("inv_wishart_lpdf(W | 3, S)", "rejects positive definite", W=INDEFINITE, S=S)
    yield rejection("wishart_lpdf(W | 3, S)", "fails sizes must match", W=covariance(3), S=S)
    yield rejection("wishart_cholesky_lpdf(S | 3, S)", "rejects lower-triangular", S=S)
    yield rejection("lkj_corr_lpdf(S | 1)", "rejects 1 in a correlation matrix", S=S)
    yield rejection("lkj_corr_cholesky_lpdf(L | 0)", "rejects positive", L=np.eye(2))


def counts() -> Iterator[str]:
    p, alpha, y = simplex(3), positive(3), [4, 0, 2]
    yield case(
        "dirichlet_lpdf(SIMPLEX(p) | alpha)", lambda p, alpha: stats.dirichlet(alpha).logpdf(p), p, row(alpha)
    )
    yield case(
        "dirichlet_lpdf({SIMPLEX(p), SIMPLEX(q)} | alpha)",
        lambda p, q, alpha: sum(map(stats.dirichlet(alpha).logpdf, [p, q])),
        p,
        simplex(3),
        alpha,
    )
    yield case("dirichlet_lpdf(p | [1, 2])", lambda p: np.log(2), vec([0, 1]), edge=True)
    yield case("multinomial_lpmf(y | SIMPLEX(p))", lambda y, p: stats.multinomial(6, p).logpmf(y), y, p)
    yield case("multinomial_lpmf(y | p)", lambda y, p: np.log(15 / 64), y, vec([0.5, 0, 0.5]), edge=True)
    yield case(
        "multinomial_logit_lpmf(y | b)",
        lambda y, b: stats.multinomial(6, special.softmax(b)).logpmf(y),
        y,
        normal(3),
    )
    for total in [y, [0, 0, 0]]:
        yield case(
            "dirichlet_multinomial_lpmf(y | alpha)",
            lambda y, alpha: np.log(
                stats.betabinom(sum(y), alpha[0], alpha[1:].sum()).pmf(y[0])
                * stats.betabinom(sum(y[1:]), *alpha[1:]).pmf(y[1])
            ),
            total,
            alpha,
        )
    for category in [2, [3, 1, 3]]:
        yield case(
            "[categorical_lpmf(y | SIMPLEX(p)), categorical_logit_lpmf(y | b)]",
            lambda y, p, b: row([np.log(q[np.array(y) - 1]).sum() for q in (p, special.softmax(b))]),
            category,
            p,
            normal(3),
        )
    for call in [
        "dirichlet_lpdf(alpha | alpha)",
        "multinomial_lpmf({1, 2, 3} | alpha)",
        "categorical_lpmf(1 | alpha)",
    ]:
        yield rejection(call, "rejects simplex", alpha=alpha)
    yield rejection("dirichlet_lpdf(p | -p)", "rejects positive", p=p)
    yield rejection("multinomial_lpmf({1, 2} | p)", "fails sizes must match", p=p)
    yield rejection("multinomial_logit_lpmf({1, -2, 3} | p)", "rejects nonnegative", p=p)
    yield rejection("categorical_lpmf({1, 4} | p)", "rejects between 1 and 3", p=p)
    yield rejection("categorical_logit_lpmf(0 | p)", "rejects between 1 and 3", p=p)


def ordinal(law: Value, y: Value, eta: Value, c: Value) -> Value:
    def one(y: int, eta: float, c: Value) -> Value:
        low, high = np.r_[-np.inf, c, np.inf][[y - 1, y]] - eta
        return np.log(law.sf(low) - law.sf(high) if low > 0 else law.cdf(high) - law.cdf(low))

    return np.vectorize(one, signature="(),(),(k)->()")(y, eta, c).sum()


def ordered() -> Iterator[str]:
    c = vec([-1, 0.5, 2])
    for y, eta, cuts in [
        (1, 0.3, c),
        (2, 0.3, c),
        (4, 0.3, c),
        (3, -30.0, c),
        (2, 30.0, c),
        ([1, 3, 4, 2], normal(4), c),
        ([4, 2], normal(2), [c, c + 1]),
    ]:
        yield case(
            "[ordered_logistic_lpmf(y | eta, c), ordered_probit_lpmf(y | eta, c)]",
            lambda y, eta, c: row([ordinal(law, y, eta, c) for law in (stats.logistic, stats.norm)]),
            y,
            eta,
            cuts,
        )
    for cuts in [c, [c, c + 1]]:
        yield case(
            "ordered_probit_lpmf(y | eta, c)",
            lambda y, eta, c: ordinal(stats.norm, y, eta, c),
            [4, 2],
            0.3,
            cuts,
        )
    for name in ["ordered_logistic", "ordered_probit"]:
        yield rejection(f"{name}_lpmf(5 | 0, c)", "rejects between 1 and 4", c=c)
        yield rejection(f"{name}_lpmf(1 | 0, c)", "rejects c[2]", c=-c)
        yield rejection(f"{name}_lpmf({{1, 2}} | c, c)", "fails sizes must match", c=c)


def linear_models() -> Iterator[str]:
    X, beta, c = normal(3, 2), normal(2), vec([-1, 0.5])
    for y, x, alpha in [([1, 0, 1], X, 0.4), ([0, 1, 1], row(X[0]), normal(3)), (1, X, normal(3))]:

        def densities(y: Value, N: Value, x: Value, alpha: Value, beta: Value, phi: float) -> Value:
            eta = vec(alpha + x @ beta)
            laws = [
                stats.bernoulli(special.expit(eta)),
                stats.binom(N, special.expit(eta)),
                stats.poisson(np.exp(eta)),
                stats.nbinom(phi, phi / (phi + np.exp(eta))),
            ]
            return row([law.logpmf(y).sum() for law in laws])

        yield case(
            "[bernoulli_logit_glm_lpmf(y | x, alpha, beta), binomial_logit_glm_lpmf(y | N, x, alpha, beta), "
            "poisson_log_glm_lpmf(y | x, alpha, beta), neg_binomial_2_log_glm_lpmf(y | x, alpha, beta, phi)]",
            densities,
            y,
            (np.array(y) + 2).tolist(),
            x,
            alpha,
            beta,
            2.5,
        )
    for y, x, alpha, sigma in [
        (normal(3), X, 0.4, 1.5),
        (normal(3), row(X[0]), normal(3), positive(3)),
        (0.7, X, normal(3), 1.5),
    ]:
        yield case(
            "normal_id_glm_lpdf(y | x, alpha, beta, sigma)",
            lambda y, x, alpha, beta, sigma: stats.norm(vec(alpha + x @ beta), sigma).logpdf(y).sum(),
            y,
            x,
            alpha,
            beta,
            sigma,
        )
    for y, x in itertools.product([2, [3, 1, 2]], [X, row(X[0])]):
        yield case(
            "[categorical_logit_glm_lpmf(y | x, alpha, B), ordered_logistic_glm_lpmf(y | x, beta, c)]",
            lambda y, x, alpha, B, beta, c: row(
                [
                    np.sum(special.log_softmax(alpha + vec(x) @ B, axis=-1) * np.eye(3)[np.array(y) - 1]),
                    ordinal(stats.logistic, y, vec(x) @ beta, c),
                ]
            ),
            y,
            x,
            normal(3),
            normal(2, 3),
            beta,
            c,
        )
    for call in [
        "poisson_log_glm_lpmf({1, 2} | X, 0, beta)",
        "normal_id_glm_lpdf(1 | X', 0, beta, 1)",
        "categorical_logit_glm_lpmf({1, 2} | X, beta, X' * X)",
    ]:
        yield rejection(call, "fails", X=X, beta=beta)


def hidden_paths(log_omega: Value, Gamma: Value, rho: Value) -> Value:
    """The joint density of each state at each time and all the observations, by listing every path."""
    states, times = log_omega.shape
    joint = np.zeros_like(log_omega)
    for path in map(list, itertools.product(range(states), repeat=times)):
        cells = (path, range(times))
        joint[cells] += rho[path[0]] * Gamma[path[:-1], path[1:]].prod() * np.exp(log_omega[cells].sum())
    return joint


def dynamic_linear(y: Value, F: Value, G: Value, V: Value, W: Value, m0: Value, C0: Value) -> Value:
    """As one multivariate normal: all of y is linear in the first state and the noises."""
    times = y.shape[1]
    loadings = np.block(
        [
            [F.T @ np.linalg.matrix_power(G, max(t - s, 0)) * (s <= t) for s in range(times + 1)]
            for t in range(1, times + 1)
        ]
    )
    noise = np.kron(np.eye(times), V if V.ndim == 2 else np.diag(V))
    return gaussian(
        y.T.ravel(),
        loadings[:, : len(m0)] @ m0,
        loadings @ linalg.block_diag(C0, *[W] * times) @ loadings.T + noise,
    )


def state_spaces() -> Iterator[str]:
    arguments = "log_omega, diag_pre_multiply(1 ./ (Gamma * ones_vector(3)), Gamma), SIMPLEX(rho)"
    Gamma, rho = vec([simplex(3) for _ in range(3)]), simplex(3)
    for log_omega in [normal(3, 4), normal(3, 1)]:
        yield case(
            f"hmm_marginal({arguments})",
            lambda log_omega, Gamma, rho: np.log(hidden_paths(log_omega, Gamma, rho)[:, 0].sum()),
            log_omega,
            Gamma,
            rho,
        )
    log_omega = normal(3, 4)
    joint = hidden_paths(log_omega, Gamma, rho)
    yield case(
        f"hmm_hidden_state_prob({log_omega.tolist()}, {Gamma.tolist()}, {rho.tolist()}')",
        lambda: joint / joint.sum(0),
    )
    for level in [-1000.0, -np.inf]:
        yield case(
            "hmm_marginal(rep_matrix(level, 3, 4), Gamma, rho)",
            lambda level, Gamma, rho: 4 * level,
            level,
            Gamma,
            rho,
            edge=True,
        )
    yield rejection("hmm_marginal(Gamma, 2 * Gamma, rho)", "rejects simplex", Gamma=Gamma, rho=rho)
    yield rejection("hmm_marginal(Gamma[1:2], Gamma, rho)", "fails sizes must match", Gamma=Gamma, rho=rho)
    for V, expression in [(covariance(2), "SYM(V)"), (positive(2), "V")]:
        yield case(
            f"gaussian_dlm_obs_lpdf(y | F, G, {expression}, SYM(W), m0, SYM(C0))",
            dynamic_linear,
            normal(2, 3),
            normal(3, 2),
            normal(3, 3),
            V,
            covariance(3),
            normal(3),
            covariance(3),
        )
    yield case(
        "gaussian_dlm_obs_lpdf(y | F, G, V, W, m0, C0)",
        dynamic_linear,
        normal(1, 3),
        normal(2, 1),
        normal(2, 2),
        positive(1),
        np.ones((2, 2)),
        normal(2),
        np.zeros((2, 2)),
        edge=True,
    )
    yield rejection(
        "gaussian_dlm_obs_lpdf(S | S, S, S, W, S[:, 1], S)",
        "rejects semidefinite",
        S=covariance(2),
        W=INDEFINITE,
    )


if __name__ == "__main__":
    write("multivariate_continuous", __file__, [*elliptical(), *matrices()])
    write("categories", __file__, [*counts(), *ordered()])
    write("linear_and_markov_models", __file__, [*linear_models(), *state_spaces()])
