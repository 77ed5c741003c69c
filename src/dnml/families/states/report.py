"""Hidden states in the data's own words: what they emit, how they follow each other, and when."""

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.states.fitted import Decoded, FittedStates
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series, shortened

_MOST_POINTS = 3_000
_MOST_STATES_SHOWN = 8
_MOST_DRAWN = 40
_MOST_WAVES = 12
_MOST_SEQUENCES = 60
_GAP = 0.04
"""Between the states of one wave, as a share of all sequences."""


def state_exhibits(model: FittedStates, decoded: Decoded, numbers: Floats) -> list[Exhibit]:
    """`numbers` are (columns, steps)."""
    states = [f"state {state}" for state in range(len(model.chain.weights))]
    exhibits: list[Exhibit] = [_sizes(model, decoded), *_emissions(model, states)]
    if len(states) > 1:
        rows: list[list[Cell]] = [
            [name, *own] for name, own in zip(states, model.chain.transitions.tolist(), strict=True)
        ]
        caption = "The probability that the state of a row is followed by that of a column."
        is_small = len(states) <= _MOST_STATES_SHOWN
        exhibits.insert(1, ReportTable("transitions", "Transitions", ["from", *states], rows, caption, ".3f", is_small))
    if decoded.steps.waves is not None and len(decoded.steps.wave_names) <= _MOST_WAVES:
        return [*exhibits, *_flow(decoded, decoded.steps.waves, states)]
    if decoded.steps.sequences > 1:
        exhibits.append(_sequence_index(decoded, states))
    return [*exhibits, _timeline(model, decoded, numbers, states)]


def _sizes(model: FittedStates, decoded: Decoded) -> ReportTable:
    labels, chain, rows = decoded.labels, model.chain, list[list[Cell]]()
    opens = decoded.steps.is_first | (labels != np.roll(labels, 1))
    for state, dwell in enumerate(chain.dwell_times.tolist()):
        own = (labels == state) & decoded.is_seen
        rows.append([
            state, int(own.sum()), float(model.profiles.shares[state]), dwell if np.isfinite(dwell) else "never left",
            int((opens & (labels == state)).sum()), float(decoded.probabilities[own, state].mean()),
        ])  # fmt: skip
    header = ["state", "rows", "share", "dwell time", "stays", "average posterior"]
    caption = "Rows and stays are by most probable state. The dwell time is the model's mean number of steps in a stay."
    return ReportTable("sizes", "Sizes of the states", header, rows, caption, ".3f")


def _emissions(model: FittedStates, states: list[str]) -> list[Exhibit]:
    profiles, exhibits, is_narrow = model.profiles, list[Exhibit](), len(states) <= _MOST_STATES_SHOWN
    if numeric := np.flatnonzero(~np.isnan(profiles.means[0])).tolist():
        rows: list[list[Cell]] = [
            [model.emitted[j], what, *values[:, j].tolist()]
            for j in numeric
            for what, values in (("mean", profiles.means), ("deviation", profiles.deviations))
        ]
        caption, is_small = "Means and standard deviations.", is_narrow and len(rows) <= _MOST_DRAWN
        exhibits.append(
            ReportTable("means", "What the states emit", ["column", "", *states], rows, caption, "", is_small)
        )
        if len(numeric) > 1 and len(states) > 1:
            centred = (profiles.means - profiles.shares @ profiles.means)[:, numeric]
            scale = np.sqrt(profiles.shares @ (centred**2 + profiles.deviations[:, numeric] ** 2))
            names, label = [model.emitted[j] for j in numeric], "mean, in standard deviations from the overall one"
            exhibits.append(_profile("profile", "Profile plot", names, (centred / scale).T, states, label))
    answers = [(j, code) for j, own in enumerate(model.names) for code in np.argsort(own).tolist()]
    if answers:
        rows = [[model.emitted[j], model.names[j][c], *profiles.answers[j][:, c].tolist()] for j, c in answers]
        caption, is_small = "The probability of each answer in each state.", is_narrow and len(rows) <= _MOST_DRAWN
        exhibits.append(
            ReportTable("profiles", "State profiles", ["item", "answer", *states], rows, caption, ".3f", is_small)
        )
        if not is_small and len(states) > 1:
            exhibits.append(_marks(model))
        # Of two answers, one tells all.
        drawn = [(j, c) for j, c in answers if len(model.names[j]) > 2 or model.names[j][c] == max(model.names[j])]
        names = [f"{shortened(model.emitted[j], 24)}: {model.names[j][c]}" for j, c in drawn]
        values = np.array([profiles.answers[j][:, c] for j, c in drawn])
        exhibits.append(_profile("answers", "Answers in each state", names, values, states, "probability"))
    return exhibits


def _marks(model: FittedStates) -> ReportTable:
    """Each state by the answers that it gives far more often than the others do."""
    shares, rows = model.profiles.shares, list[list[Cell]]()
    tables = {j: table for j, table in enumerate(model.profiles.answers) if table.size}
    for state in range(len(shares)):
        lifts = {j: table[state] - shares @ table for j, table in tables.items()}
        telling = [(j, int(lifts[j].argmax())) for j in sorted(lifts, key=lambda j: -lifts[j].max())[:4]]
        words = (f"{model.emitted[j]}: {model.names[j][c]} ({tables[j][state, c]:.0%})" for j, c in telling)
        rows.append([state, "; ".join(words)])
    return ReportTable("marks", "What marks each state", ["state", "most telling answers"], rows)


def _profile(
    name: str, title: str, labels: list[str], values: Floats, states: list[str], scale: str
) -> Chart | Heatmap:
    caption = f"The {_MOST_DRAWN} of {len(labels):,} that differ most between the states." * (len(labels) > _MOST_DRAWN)
    kept = np.sort(np.argsort(-np.ptp(values, axis=1), kind="stable")[:_MOST_DRAWN])
    labels, values = [labels[index] for index in kept], values[kept]
    if len(states) > _MOST_STATES_SHOWN or len(labels) > 20:
        return Heatmap(name, title, values, scale, labels, states, caption=caption, is_signed=bool(values.min() < 0))
    series = [Series(state, np.arange(len(labels), dtype=float), y) for state, y in zip(states, values.T, strict=True)]
    return Chart(name, title, series, y_label=scale, x_ticks=labels)


def _timeline(model: FittedStates, decoded: Decoded, numbers: Floats, states: list[str]) -> Chart:
    """Of the longest sequence: the column that tells the states apart best, or else the states themselves."""
    steps, profiles = decoded.steps, model.profiles
    sequences = np.cumsum(steps.is_first) - 1
    own = np.flatnonzero(sequences == (longest := np.bincount(sequences).argmax()))
    x, x_label = steps.timeline.axis() if steps.sequences == 1 else (np.arange(1.0, len(own) + 1), "step")
    caption = f"The longest sequence, {steps.timeline.names[int(longest)]}. " * (steps.sequences > 1)
    if len(own) > _MOST_POINTS:
        caption += f"The first {_MOST_POINTS:,} of {len(own):,} steps. "
    own, x = own[:_MOST_POINTS], x[:_MOST_POINTS]
    labels, y, y_label = decoded.labels[own], decoded.labels[own].astype(float), "state"
    if not np.isnan(profiles.means).all():
        scale = profiles.deviations + 1e-9 * np.abs(profiles.means).max(axis=0) + 1e-300
        j = int(np.nanargmax(np.ptp(profiles.means, axis=0) / scale.mean(axis=0) + np.ptp(np.log(scale), axis=0)))
        y, y_label = numbers[j, own], model.emitted[j]
    series = [Series("", x, y, "links", -1, width=0.4)]
    series += [Series(name, x[labels == k], y[labels == k], "points", k) for k, name in enumerate(states)]
    caption += "Each row has the colour of its most probable state."
    return Chart("timeline", "Timeline", series, x_label, y_label, caption, has_y_ticks=y_label != "state")


def _sequence_index(decoded: Decoded, states: list[str]) -> Chart:
    """A line for each sequence."""
    sequences, labels = np.cumsum(decoded.steps.is_first) - 1, decoded.labels
    places = np.arange(len(labels)) - np.flatnonzero(decoded.steps.is_first)[sequences]
    opens = np.flatnonzero(decoded.steps.is_first | (labels != np.roll(labels, 1)))
    ends = places[np.append(opens[1:], len(labels)) - 1] + 1
    is_drawn = (sequences[opens] < _MOST_SEQUENCES) & (np.arange(len(opens)) < _MOST_POINTS)
    width, series = min(12.0, 170 / (sequences[opens[is_drawn]].max() + 1)), []
    for state, name in enumerate(states):
        own = is_drawn & (labels[opens] == state)
        x = np.column_stack([places[opens[own]], ends[own], np.full(own.sum(), np.nan)]).ravel()
        series.append(
            Series(name, x, -np.repeat(sequences[opens[own]], 3).astype(float), "links", state, width=min(width, 3.0))
        )
    caption = (
        f"The most probable states of {'each sequence' if is_drawn.all() else 'the first sequences'}, from the top."
    )
    return Chart("sequences", "Sequences", series, "step", "sequence", caption, has_y_ticks=False)


def _flow(decoded: Decoded, waves: Ints, states: list[str]) -> list[Exhibit]:
    k, labels, names = len(states), decoded.labels, decoded.steps.wave_names
    used, total = labels >= 0, decoded.steps.sequences
    sizes = np.bincount((waves * k + labels)[used], minlength=len(names) * k).reshape(-1, k) / total
    moved = np.flatnonzero(used & ~decoded.steps.is_first)
    pairs = (waves[moved - 1] * k + labels[moved - 1]) * k + labels[moved]
    flows = np.bincount(pairs, minlength=len(names) * k * k).reshape(-1, k, k) / total
    tops = sizes - sizes.cumsum(axis=1) - _GAP * np.arange(k)
    across = np.linspace(0, 1, 13)
    bend, series = across**2 * (3 - 2 * across), []
    for state in range(k):
        x, high, low = [], [], []
        for wave, to in np.argwhere(flows[:, state] > 0):
            leaves, arrives = (
                tops[wave, state] - flows[wave, state, :to].sum(),
                tops[wave + 1, to] - flows[wave, :state, to].sum(),
            )
            edge = leaves + (arrives - leaves) * bend
            x += [*(wave + 0.06 + 0.88 * across), np.nan]
            high += [*edge, np.nan]
            low += [*(edge - flows[wave, state, to]), np.nan]
        series.append(Series("", np.array(x), np.array(high), "band", state, np.array(low), np.array(high)))
    for state, name in enumerate(states):
        sides = (np.arange(len(names))[:, None] + [-0.05, -0.05, 0.05, 0.05, -0.05, np.nan]).ravel()
        y = (tops[:, [state]] - sizes[:, [state]] * [0, 1, 1, 0, 0, np.nan]).ravel()
        series.append(Series(name, sides, y, "curve", state))
    clock = decoded.steps.timeline.clock
    caption = "Boxes and ribbons are as tall as their numbers of sequences, by most probable state."
    chart = Chart(
        "flow", "Flow between the waves", series, clock.name if clock else "wave", "", caption, names, has_y_ticks=False
    )
    present = [(waves == wave) & used for wave in range(len(names))]
    rows: list[list[Cell]] = [
        [name, int((own & decoded.is_seen).sum()), *decoded.probabilities[own].mean(axis=0).tolist()]
        for name, own in zip(names, present, strict=True)
        if own.any()
    ]
    caption = "The mean probability of each state at each wave."
    return [
        chart,
        ReportTable(
            "waves", "Shares by wave", ["wave", "rows", *states], rows, caption, ".3f", k <= _MOST_STATES_SHOWN
        ),
    ]
