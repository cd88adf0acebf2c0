"""Each effect's compiled rules against its literal formula, on random studies. No effect can be left out."""

from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

import saomcore as sc
from tests.core import oracle

VARIABLES = {"network": "net", "ordinal": "level", "continuous": "amount"}
ATTRIBUTES = ["group", "age", "level", "amount"]
# Internal parameters other than these change only which wave the statistic reads.
OTHER_P = {1: (1, 2), 2: (1, 2), 69: (25, 69, 180)}
quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 10**6)


def random_study(random):
    actors = int(random.integers(4, 22))
    ties = random.random((3, actors, actors)) < random.choice([0.05, 0.15, 0.3, 0.7])
    ties |= ties.transpose(0, 2, 1) & (random.random(ties.shape) < 0.4)
    ties &= ~np.eye(actors, dtype=bool)
    return sc.Data(
        net=sc.Network(ties),
        level=sc.Ordinal(random.integers(1, 5, (actors, 3)), limits=(1, 4)),
        amount=sc.Continuous(random.normal(3, 1, (actors, 3))),
        group=sc.Covariate(np.arange(actors) % 2),
        age=sc.Covariate(random.normal(12, 2, (actors, 2))),
        distance=sc.DyadicCovariate(random.random((actors, actors))),
    )


def spell(effect, random):
    choices = {
        "attribute": [name for name in ATTRIBUTES if name != VARIABLES[effect.applies_to]],
        "dyadic covariate": ["distance"],
        "network": ["net"],
        "period": ["1", "2"],
    }
    arguments = [random.choice(choices[slot]) for slot in effect.arguments]
    if effect.p is not None:
        arguments.append(
            f"p={random.choice([p for p in OTHER_P.get(effect.p, [effect.p]) if effect.p_allowed(p)])}"
        )
    return effect.name + f"({','.join(arguments)})" * bool(arguments)


def centred(data, name, wave):
    values = data[name].values
    if name in data.dyadic_covariates:
        return values[0] - data.constants[name].mean
    return values[:, min(wave, values.shape[1] - 1)] - data.constants[name].mean


def inputs(data, term, factor, period):
    """The oracle's `v` and `c` for a factor."""
    source = factor.argument if factor.argument and term.variable == "net" else term.variable
    constants = asdict(data.constants[source]) | {
        "balance_mean": data.constants["net"].balance_mean,
        "p": factor.p,
    }
    constants["raw_origin"] = data.constants["level"].mean if factor.argument == "level" else 0
    values = centred(data, factor.argument, period) if factor.argument else None
    if factor.period:
        values = np.full(data.n_actors, float(factor.period == period + 1))
    return values, SimpleNamespace(**constants)


def gate(role, sign):
    return role == "evaluation" or (role == "creation") == (sign > 0)


def expected_change(data, term, ego, choice):
    x = data["net"].codes[0].astype(int)
    parts = [(factor.effect.name, *inputs(data, term, factor, 0)) for factor in term.factors]
    if term.variable == "net":
        sign = 0 if choice == ego else 1 - 2 * x[ego, choice]
        factors = (
            [oracle.tie_contribution(name, x, ego, choice, v, c) for name, v, c in parts] if sign else [0]
        )
        return gate(term.role, sign) * sign * np.prod(factors)
    z = centred(data, term.variable, 0)
    if term.variable == "amount":
        if len(parts) > 1:
            parts = [(name, v, SimpleNamespace(**vars(c) | {"mean": 0})) for name, v, c in parts]
        return np.prod([oracle.INPUTS[name](x, ego, z, v, c) for name, v, c in parts])
    moved = z + choice * (np.arange(len(z)) == ego)
    steps = [
        oracle.ordinal_statistic(n, x, ego, moved, v, c) - oracle.ordinal_statistic(n, x, ego, z, v, c)
        for n, v, c in parts
    ]
    return gate(term.role, choice) * choice * np.prod(np.multiply(steps, choice))


def expected_network_share(parts, role, before, after, ego):
    x = before if role == "endowment" else after
    if any(name in oracle.PER_ACTOR for name, _, _ in parts):
        return np.prod([(oracle.PER_ACTOR | oracle.TIE_TERMS)[name](x, ego, v, c) for name, v, c in parts])
    counted = {"evaluation": after, "creation": after * (1 - before), "endowment": -before * (1 - after)}[
        role
    ][ego]
    for name, v, c in parts:
        by_start_degree = role != "evaluation" and name.removesuffix("Sqrt") in ("inAct", "outAct")
        counted = counted * oracle.tie_terms(name, before if by_start_degree else x, ego, v, c)
        counted = counted / (3 if name == "cycle3" else 1)
    return counted.sum()


def expected_ordinal_share(parts, x, z, ego):
    curved = [oracle.NOT_LINEAR[name](x, ego, z, v, c) for name, v, c in parts if name in oracle.NOT_LINEAR]
    factors = [oracle.INPUTS[name](x, ego, z, v, c) for name, v, c in parts if name not in oracle.NOT_LINEAR]
    return np.prod(curved or [z[ego]]) * np.prod(factors)


def rate_input(data, term, period, ego):
    x = data["net"].codes[period].astype(int)
    return np.prod(
        [oracle.INPUTS[f.effect.name](x, ego, None, *inputs(data, term, f, period)) for f in term.factors]
    )


def expected_share(data, term, period, ego):
    before, after = data["net"].codes[period : period + 2].astype(int)
    parts = [(factor.effect.name, *inputs(data, term, factor, period)) for factor in term.factors]
    if term.variable == "net":
        if not term.is_rate:
            return expected_network_share(parts, term.role, before, after, ego)
        start, end = before, after
    else:
        start, end = (centred(data, term.variable, wave) for wave in (period, period + 1))
    if term.is_rate:
        return np.abs(end[ego] - start[ego]).sum() * rate_input(data, term, period, ego)
    if term.variable == "level":
        now, then = (expected_ordinal_share(parts, before, z, ego) for z in (end, start))
        moved = end[ego] != start[ego] and gate(term.role, end[ego] - start[ego])
        return now if term.role == "evaluation" else moved * (now - then)
    share, origin = 1.0, data.constants["amount"].mean
    for name, v, c in parts:
        c.mean *= len(parts) == 1
        share *= oracle.INPUTS[name](
            before, ego, start if name in ("feedback", "maxAlt", "minAlt") else end, v, c
        )
        origin *= name not in ("avAlt", "totAlt", "avInAlt", "totInAlt", "avRecAlt")
    return share * (end[ego] + origin)


def check_against_oracle(data, variable, text, random):
    model = sc.SAOM(f"{variable} ~ {text}", data, restrict=False)
    term = model.parameters[-1].term
    for period in range(2):
        expected = sum(expected_share(data, term, period, ego) for ego in range(data.n_actors))
        assert model.period_targets[term.label].iloc[period] == pytest.approx(expected, rel=1e-9, abs=1e-9)
    process = sc.Process(model, dict.fromkeys(model.labels, 0.3), seed=1)
    if term.is_rate:
        exponents = [rate_input(data, term, 0, ego) for ego in range(data.n_actors)]
        np.testing.assert_allclose(process.rates[variable], 0.3 * np.exp(np.multiply(0.3, exponents)))
        return
    for ego in random.choice(data.n_actors, 2, replace=False):
        options = process.options(ego, variable)
        changes = np.array(
            [expected_change(data, term, ego, choice) for choice in options.table.index], float
        )
        assert variable != "net" or len(changes) == data.n_actors
        np.testing.assert_allclose(options.changes[term.label], changes, rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(
            options.table["probability"], softmax(0.3 * changes), rtol=1e-8, atol=1e-12
        )


def test_no_effect_is_declared_twice():
    assert len({(effect.applies_to, effect.name) for effect in sc.CATALOGUE}) == len(sc.CATALOGUE)


@pytest.mark.parametrize("effect", sc.CATALOGUE, ids=lambda effect: f"{effect.applies_to}-{effect.name}")
@quick
@given(seed=seeds)
def test_an_effect_follows_its_formula(effect, seed):
    random = np.random.default_rng(seed)
    data, text = random_study(random), spell(effect, random)
    for wrapped in [text, *[f"{random.choice(['endow', 'creation'])}({text})"] * effect.turnover]:
        check_against_oracle(data, VARIABLES[effect.applies_to], wrapped, random)
    if effect.family != "time":
        check_against_oracle(
            data, VARIABLES[effect.applies_to], f"{text}:period({random.integers(1, 3)})", random
        )


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("kind", VARIABLES)
@settings(quick, max_examples=60)
@given(seed=seeds)
def test_an_interaction_is_the_product_of_its_parts(kind, size, seed):
    random = np.random.default_rng(seed)
    data, effects = random_study(random), list(sc.effects_for(kind).values())
    while True:
        text = ":".join(spell(effect, random) for effect in random.choice(effects, size))
        text = random.choice([text, text, f"endow({text})", f"creation({text})"])
        try:
            sc.read_term(data, VARIABLES[kind], text)
        except ValueError:
            continue
        return check_against_oracle(data, VARIABLES[kind], text, random)


@pytest.mark.parametrize("name", ["outPop", "outPopSqrt", "inAct", "inActSqrt"])
def test_p_chooses_the_wave_of_a_degree(name):
    data = random_study(np.random.default_rng(3))
    before, after = data["net"].codes[:2].astype(int)
    for p, ties in ((0, before), (-1, before + after)):
        degrees = ties.sum(axis=1)[np.newaxis] if name.startswith("out") else ties.sum(axis=0)[:, np.newaxis]
        expected = (after * (np.sqrt(degrees) if name == "inActSqrt" else degrees)).sum()
        assert sc.SAOM(f"net ~ {name}(p={p})", data).period_targets.iloc[0, -1] == pytest.approx(expected)


@quick
@given(seed=seeds)
def test_options_stay_right_as_a_run_changes_the_classes_of_alters(seed):
    """The probabilities logged during a run come from tables kept up to date; a fresh start rebuilds them."""
    random = np.random.default_rng(seed)
    data = random_study(random)
    continuous = random.choice(["", " + simX(amount) + X(distance)"])
    formulas = [
        "net ~ density + recip + transTrip + inPop + outPopSqrt + sameX(group) + simX(level) + "
        f"outAct{continuous}",
        "level ~ linear + avAlt(net) + effFrom(amount)",
        "amount ~ feedback + intercept + indeg(net)",
    ]
    model = sc.SAOM(formulas, data, restrict=False)
    params = {p.label: random.normal(0, 0.3) if p.term else 2.0 for p in model.parameters}
    process = sc.Process(model, params, seed=seed).run()
    for number, event in process.log.tail(10).iterrows():
        fresh = sc.Process(model, params, seed=0, start=process.state_after(number))
        choice = (
            event.change if event.variable == "level" else event.actor if event.alter < 0 else event.alter
        )
        probability = fresh.options(event.actor, event.variable).table.loc[int(choice), "probability"]
        assert probability == pytest.approx(event.probability, rel=1e-8)
