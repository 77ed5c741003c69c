"""The analysis of sequences by hidden states, from choosing the columns to describing the fit."""

from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, counted, listing, no_effect
from dnml.families.states.fitted import Decoded, FittedStates, StateProfiles
from dnml.families.states.inputs import Prepared, prepared
from dnml.families.states.model import em
from dnml.families.states.model.chain import count_moves
from dnml.families.states.model.data import Roles, Sequences
from dnml.families.states.model.em import StateFit
from dnml.families.states.model.emissions import joined
from dnml.families.states.model.learner import HiddenStates
from dnml.families.states.model.model import StateModel
from dnml.families.states.model.sharing import unordered
from dnml.families.states.options import StateOptions
from dnml.families.states.report import state_exhibits
from dnml.families.states.search import Extensions, StateSearch
from dnml.interface.result import Result, selection_of
from dnml.io.tables.table import Table
from dnml.numerics.stop import never_stop
from dnml.report import references
from dnml.report.assignment import largest_first
from dnml.report.summary import Noun
from dnml.search.contract import Size
from dnml.search.select import select
from dnml.search.settings import MOST_GROUPS, Settings
from dnml.search.workers import one_blas_thread

_SETTLING_PASSES = 8
_STRAY_SHARE = 0.01
_METHODS = (
    "We fitted hidden Markov models to {columns} at {rows:,} times in {sequences}, by EM (Rabiner 1989) from several "
    "starts and from splits of neighbouring fits. Transitions were the same at all times, and blanks were taken as "
    "missing at random. The criterion dnml is a decomposed normalized maximum likelihood code length (Yamanishi et "
    "al. 2019), with a multinomial code for each state's transitions (Kontkanen and Myllym\u00e4ki 2007); dnml-soft, "
    "an extension in the dnml software, averages it over uncertain states."
)
_RABINER = (
    "Rabiner, L. R. (1989). A tutorial on hidden Markov models and selected applications in speech recognition. "
    "Proceedings of the IEEE 77, 257-286."
)


def analyse(table: Table, options: StateOptions, settings: Settings, lengths: Any = None) -> Result[FittedStates]:
    given = prepared(table, options, lengths)
    data, chosen = given.data, given.chosen
    is_open = len(settings.sizes or ()) != 1
    extensions = Extensions(*(is_open if own is None else own for own in (options.mixtures, options.autoregression)))
    with one_blas_thread():
        learner = HiddenStates(data)
        outcome = select(StateSearch(learner, extensions), settings)
        fit, data = outcome.fit, data.carrying(outcome.fit.carry)
        chain, decoded = _in_order_of_size(StateModel.of(data, fit), given)
        saving = _order_saving(data, fit, learner.tolerance(data))
    profiles = _profiles(data, chain.roles, decoded)
    keys, names = ([own * (j in chain.roles.items) for j, own in enumerate(each)] for each in (given.keys, given.names))
    model = FittedStates(chosen.names, given.sequence, chain, keys, names, profiles)
    assignment, components = decoded.assignment(chosen.id), int(chain.weights.any(axis=0).sum())
    sequences, numeric = counted(given.steps.sequences, "sequence"), ~np.isnan(profiles.means[0])
    methods = _METHODS.format(columns=counted(len(chosen.names), "column"), rows=learner.n, sequences=sequences)
    methods += " States could emit mixtures of shared components, which is also an extension." * extensions.mixtures
    methods += " Each measurement had a first-order autoregression, the same in all states." * bool(model.carry)
    idle = {"--covariance": options.covariance != "auto" and not len(chain.roles.measured)}
    selection = selection_of(
        outcome, "states", Noun("state", "states"), settings.seed,
        variant_name="emissions",
        source=table.name,
        reading=[*chosen.account(), _roles_account(chain.roles, sequences)],
        notes=[
            *given.notes, *assignment.notes, *no_effect(idle, "without measurements"),
            *_carry_notes(model), *_stray_notes(decoded),
            *_model_notes(chain, components, saving),
        ],
        assignment=assignment,
        keys={
            "transitions": chain.transitions, "initial": chain.chances[-1], "dwell_times": chain.dwell_times,
            "shares": profiles.shares, "components": components, "emissions": fit.size.variant,
            "sequences": given.steps.sequences, "order_saving": saving, "autoregression": model.carry,
            "means": {name: profiles.means[:, j] for j, name in enumerate(chosen.names) if numeric[j]},
            "deviations": {name: profiles.deviations[:, j] for j, name in enumerate(chosen.names) if numeric[j]},
            "probabilities": {
                name: dict(zip(names[j], profiles.answers[j].T, strict=True))
                for j, name in enumerate(chosen.names) if names[j]
            },
        },
        exhibits=state_exhibits(model, decoded, data.numbers),
        methods=methods,
        references=[references.DNML, references.MULTINOMIAL, _RABINER],
    )  # fmt: skip
    return Result(selection, model, "HiddenMarkovModel")


def path_code_length(table: Table, options: StateOptions, labels: Any, lengths: Any) -> float:
    """DNML of the rows together with states from anywhere, under the emissions that make it shortest."""
    given, labels = prepared(table, options, lengths), np.asarray(labels)
    if labels.shape != (table.rows,):
        raise InputError(f"labels must have one entry for each of the {table.rows:,} rows; got {labels.shape}.")
    if given.data.rows > table.rows:
        raise InputError(
            "Some sequences miss a wave, whose state is not given. Add a blank row for each, with a label."
        )
    known, numbered = np.unique(labels.astype(str), return_inverse=True)
    if (k := len(known)) > MOST_GROUPS:
        raise InputError(f"labels name {k:,} states, and the limit is {MOST_GROUPS:,}.")
    path, lengths = given.steps.spread(numbered[None], 0)[0], []
    shares, moves = np.eye(k)[path], count_moves(path, given.data.is_first, k)
    for variant, emissions in given.data.emissions.items():
        statistics = emissions.from_shares(shares)
        # Blanks take several passes to settle.
        for _ in range(_SETTLING_PASSES):
            statistics = joined(gathered := emissions.gather(statistics, shares))
        lengths.append(sum(em.terms_of(given.data, Size(k, variant), gathered, moves, None).values()))
    return float(min(lengths))


def _in_order_of_size(chain: StateModel, given: Prepared) -> tuple[StateModel, Decoded]:
    """Largest first by most probable state, without the states that no row is in."""
    data = given.data
    found = chain.smoothed(data.numbers, data.answers, data.is_first)
    order = largest_first(found.states.argmax(axis=1)[data.is_seen], len(chain.weights))
    if len(order) < len(chain.weights):
        return _in_order_of_size(chain.keep(order), given)
    return chain.keep(order), Decoded(given.steps, found.states[:, order], data.is_seen, found.log_likelihood)


def _order_saving(data: Sequences, fit: StateFit, tolerance: float) -> float:
    """The nats that the chain saves over the same components drawn independently."""
    if fit.size.k == 1:
        return 0.0
    return em.improve(data, unordered(fit), 12, tolerance, never_stop()).length - fit.length


def _profiles(data: Sequences, roles: Roles, decoded: Decoded) -> StateProfiles:
    chances = decoded.probabilities
    means, deviations = np.full((2, chances.shape[1], len(data.numbers)), np.nan)
    for j in (*roles.measured, *roles.counted):
        weights = chances[seen := ~np.isnan(data.numbers[j])] + 1e-100
        weights /= weights.sum(axis=0)
        means[:, j] = data.numbers[j, seen] @ weights
        deviations[:, j] = np.sqrt(((data.numbers[j, seen, None] - means[:, j]) ** 2 * weights).sum(axis=0))
    answers: list[Floats] = [np.empty((chances.shape[1], 0)) for _ in data.numbers]
    for j in roles.items:
        counts = np.array([np.bincount(data.answers[j] + 1, own, data.levels[j] + 1)[1:] for own in chances.T])
        answers[j] = em.weights_of(counts.astype(float))
    return StateProfiles(chances[data.is_seen].mean(axis=0), means, deviations, answers)


def _roles_account(roles: Roles, sequences: str) -> str:
    kinds = {"measurement": roles.measured, "categorical item": roles.items, "Poisson count": roles.counted}
    parts = [counted(len(own), kind) for kind, own in kinds.items() if len(own)]
    return f"Modelled {' and '.join(parts)}, in {sequences}."


def _stray_notes(decoded: Decoded) -> list[str]:
    """A few far rows can be coded more briefly as a state than as a rare component of the others."""
    labels, k = decoded.labels, decoded.probabilities.shape[1]
    sizes = np.bincount(labels[labels >= 0], minlength=k)
    staying = set(labels[(labels == np.roll(labels, 1)) & ~decoded.steps.is_first].tolist())
    strays = [state for state in range(k) if state not in staying and sizes[state] <= _STRAY_SHARE * len(labels)]
    if not strays:
        return []
    rows = [f"{row + 1:,}" for row in np.flatnonzero(np.isin(labels[decoded.steps.of_rows], strays))]
    return [
        f"{counted(len(rows), 'lone row')} ({listing(rows, 6)}) made up {counted(len(strays), 'state')}. If such "
        f"rows are errors, blank them; the others have {counted(k - len(strays), 'state')}."
    ]


def _carry_notes(model: FittedStates) -> list[str]:
    if not model.carry:
        return []
    shares = listing([f"{name} {share:.2f}" for name, share in model.carry.items()], 6)
    notes = [
        f"Each row carries over a share of the one before ({shares}), and the states explain only the rest. "
        "With --no-autoregression, such a drift is cut into further states."
    ]
    if len(model.chain.weights) == 1:
        notes.append("The autoregression alone describes the order of the rows; `dnml order` tries more lags.")
    return notes


def _model_notes(chain: StateModel, components: int, saving: float) -> list[str]:
    k, roles, is_carried = len(chain.weights), chain.roles, chain.slopes is not None
    if k == 1 and is_carried:
        return []
    other = "clusters" if len(roles.measured) + len(roles.counted) else "classes"
    if k == 1 and components > 1:
        return [
            f"The order of the rows does not matter: they are independent draws from {components} components. "
            f"Those may be groups, or only a skew; `dnml {other}` tells which."
        ]
    if k == 1:
        return ["The order of the rows does not matter: no chain of states describes them more briefly."]
    notes = []
    if saving < 0 and not is_carried:
        notes.append(
            f"The order of the rows does not matter: independent draws from the same components are {-saving:,.1f} "
            f"nats shorter. For groups without an order, use `dnml {other}`."
        )
    if components > k:
        notes.append(
            f"The {k} states emit mixtures of {components} components, which take up a skew, heavy tails or dependence "
            "between the columns. With --no-mixtures, each state has one."
        )
    return notes
