"""The codes against enumeration, and the learner's increments against full recomputation."""

import math
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, permutations, product

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import optimize, sparse
from scipy.special import gammaln, xlogy

from dnml.codes import blocks as codes
from dnml.codes import log_multinomial_complexity
from dnml.codes.block_complexities import log_binary_complexity, log_block_latent_complexity, quick_log_complexity
from dnml.datasets import make_blocks, make_mixed_blocks
from dnml.families.blocks.model.coclustering import fill_merge_changes
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, PLAIN, exact_length, terms_of
from dnml.families.blocks.model.merges import plan_merges
from dnml.families.blocks.model.moves import EVERYWHERE, NEARBY, sweep
from dnml.families.blocks.model.network import Network, compact
from dnml.families.blocks.model.relations import Relations
from dnml.families.blocks.model.roles import expect, hard_length
from dnml.families.blocks.model.simple import simple_length
from dnml.numerics.stop import never_stop

FORMS = list(product([False, True], repeat=2))


def pairs_of(n, directed, loops):
    between = permutations(range(n), 2) if directed else combinations(range(n), 2)
    return [*between, *((i, i) for i in range(n) if loops)]


def links_of(edges, labels, k, directed):
    links = np.zeros((k, k), np.int64)
    for i, j in edges:
        links[labels[i], labels[j]] += 1
    return links if directed else links + links.T - np.diag(links.diagonal())


@pytest.mark.parametrize(("directed", "loops"), FORMS)
def test_the_plain_code_and_lsc_sum_to_one(directed, loops):
    pairs, dnml, likelihoods = pairs_of(3, directed, loops), 0.0, 0.0
    for labels in product(range(2), repeat=3):
        sizes = np.bincount(labels, minlength=2)
        own = codes.multinomial_length(sizes)
        for present in product([0, 1], repeat=len(pairs)):
            links = links_of(
                [pair for pair, is_there in zip(pairs, present, strict=True) if is_there], labels, 2, directed
            )
            length = codes.plain_length(sizes, links, directed, loops)
            dnml += math.exp(-sum(length) - sum(own))
            likelihoods += math.exp(-length.fit - own.fit)
    assert dnml == pytest.approx(1)
    assert log_block_latent_complexity(3, 2, directed, loops) == pytest.approx(math.log(likelihoods))


def test_lsc_equals_the_sum_over_all_labels():
    total = 0.0
    for sizes in (np.bincount(labels, minlength=4) for labels in product(range(4), repeat=5)):
        cells = codes.cells_of(codes.possible_pairs(sizes, False, False), False)
        total += math.exp(sum(log_multinomial_complexity(n, 2) for n in cells) + xlogy(sizes, sizes / 5).sum())
    assert log_block_latent_complexity(5, 4, False, False) == pytest.approx(math.log(total))
    assert log_block_latent_complexity(5_000, 9, False, False) is None


def multigraph_length(length_of, edges, labels, weights, directed):
    k, links = max(labels) + 1, links_of(edges, labels, max(labels) + 1, directed)
    volumes = np.array([np.bincount(labels, side, k) for side in weights])
    repeats = np.unique(edges, axis=0, return_counts=True)[1]
    length = sum(length_of(links, directed)) + codes.endpoint_length(links, volumes, directed)
    length -= sum(math.log(weights[0][i] * weights[int(directed)][j]) for i, j in edges)
    length += 0 if directed else sum(i == j for i, j in edges) * math.log(2)
    return length - gammaln(len(edges) + 1) + gammaln(repeats + 1).sum()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("labels", [(0, 0, 0, 0), (0, 1, 1, 0), (0, 1, 2, 0)])
@pytest.mark.parametrize("length_of", [codes.corrected_length, codes.assortative_length])
def test_the_degree_corrected_codes_sum_to_one(directed, labels, length_of):
    graphs = combinations_with_replacement(pairs_of(4, directed, True), 2)
    total = sum(
        math.exp(-multigraph_length(length_of, e, labels, [(3, 1, 2, 5), (1, 1, 4, 2)], directed)) for e in graphs
    )
    if length_of is codes.assortative_length and max(labels) > 1:
        # Half of the code draws the ends of a crossing edge independently, and they may fall in one block.
        assert 0.5 < total < 1
    else:
        assert total == pytest.approx(1)


@pytest.mark.parametrize("directed", [False, True])
def test_a_network_is_scored_by_those_codes_with_its_degrees_as_weights(directed):
    edges, labels = [(0, 1), (0, 1), (1, 2), (2, 2), (0, 3), (3, 3), (2, 3)], (0, 1, 2, 0)
    network = Network(sparse.csr_array(links_of(edges, range(4), 4, directed)), directed)
    for model, length_of in ((CORRECTED, codes.corrected_length), (ASSORTATIVE, codes.assortative_length)):
        terms = terms_of(network, model, network.count(np.array(labels)))
        expected = multigraph_length(length_of, edges, labels, network.lists.degrees, directed)
        assert terms.edges + terms.complexity == pytest.approx(expected)


@pytest.mark.parametrize(("n", "directed"), [(3, False), (2, True)])
def test_the_mixed_code_sums_to_one(n, directed):
    pairs, total = pairs_of(n, directed, False), 0.0
    for states in product(product(range(2), repeat=3), repeat=len(pairs)):
        roles, outcomes = np.zeros((n, 2), int), np.zeros((2, 2, 2), int)
        for (i, j), state in zip(pairs, states, strict=True):
            roles[[i, j], state[1:]] += 1
            outcomes[state] += 1
        total += math.exp(-sum(codes.mixed_length(roles, outcomes, directed)))
    assert total == pytest.approx(1)


def relations_of(cells, kinds, related):
    """`cells` is a symmetric matrix of categories, with -1 for a missing cell."""
    layers = [sparse.csr_array((cells == category) * 1.0) for category in (1, 2, -1)]
    return Relations(np.array(kinds), np.array(related, bool), layers[:2], layers[2])


def test_the_relational_code_sums_to_one_over_three_kinds_with_a_missing_cell():
    total = 0.0
    for values in product(range(3), repeat=4):
        cells = np.zeros((5, 5), int)
        cells[[0, 0, 1, 2, 3], [1, 2, 2, 3, 4]] = [*values[:2], -1, *values[2:]]
        cells[2, 4], cells[3, 4] = cells[3, 4], 0
        relations = relations_of(cells + cells.T, [0, 0, 1, 2, 2], [[1, 1, 0], [1, 0, 1], [0, 1, 0]])
        terms = relations.assess(np.array([0, 1, 2, 3, 3])).terms
        total += math.exp(-terms["cells"] - terms["complexity"])
    assert total == pytest.approx(1)


def test_relational_merges_match_recomputation():
    cells = np.triu(default_rng(0).integers(-1, 3, (24, 24)), 1)
    cells[12:, 12:] = 0
    relations, labels = relations_of(cells + cells.T, np.arange(24) // 12, [[1, 1], [1, 0]]), np.arange(24) // 4
    counts, sizes, kinds = relations.tally(labels)
    fill_merge_changes(counts.astype(np.int64, order="C"), sizes, kinds, changes := np.full((6, 6), np.inf))
    assert np.isfinite(changes).sum() == 6
    for r, s in np.argwhere(np.isfinite(changes)):
        merged = relations.assess(compact(np.where(labels == s, r, labels))).scores["dnml"]
        assert changes[r, s] == pytest.approx(merged - relations.assess(labels).scores["dnml"], abs=0.03)


def test_the_fast_complexities_match_the_exact_one():
    for n in (0, 1, 2, 17, 254, 255, 256, 10**4, 10**9):
        assert log_binary_complexity(float(n)) == pytest.approx(log_multinomial_complexity(n, 2), abs=1e-10)
        for k in (1, 2, 3, 4, 50, 10**5):
            assert quick_log_complexity(float(n), float(k)) == pytest.approx(log_multinomial_complexity(n, k), abs=3e-3)


def untidy_network(model, directed, loops, weighted):
    rng, adjacency = default_rng(1), make_blocks(60, 3, degree=10, directed=directed)[0]
    if model != PLAIN:
        adjacency = adjacency + make_blocks(60, 3, degree=10, directed=directed, random_state=1)[0]
    adjacency = adjacency + sparse.diags_array(rng.integers(2, size=60) * loops, dtype=np.int64)
    network, scores = Network(sparse.csr_array(adjacency), directed), rng.normal(size=(60, 60))
    scores = (scores if directed else scores + scores.T)[network.adjacency.tocoo().coords]
    return replace(network, scores=scores if weighted else None), rng


@pytest.mark.parametrize(("directed", "loops"), FORMS)
@pytest.mark.parametrize("model", [PLAIN, CORRECTED, ASSORTATIVE])
@pytest.mark.parametrize("k", [2, 20])
@pytest.mark.parametrize("weighted", [False, True])
def test_moves_and_merges_match_recomputation(model, directed, loops, k, weighted):
    assert_increments(*untidy_network(model, directed, loops, weighted), model, k)


@pytest.mark.parametrize("k", [4, 20])
def test_moves_and_merges_keep_two_sides_apart(k):
    network, rng = untidy_network(CORRECTED, False, False, True)
    sources, targets = network.adjacency.tocoo().coords
    across = (sources + targets) % 2 == 1
    adjacency = sparse.csr_array((network.adjacency.data[across], (sources[across], targets[across])), (60, 60))
    scores = sparse.csr_array((network.scores[across], (sources[across], targets[across])), (60, 60)).data
    labels = assert_increments(Network(adjacency, False, scores, np.arange(60) % 2), rng, CORRECTED, k)
    assert np.array_equal(labels == labels[0], np.arange(60) % 2 == 0)


def assert_increments(network, rng, model, k):
    blocks, changes = network.count(np.arange(60) % k), []
    for node in range(30):
        before, reach = exact_length(network, model, blocks), (NEARBY, EVERYWHERE)[node % 2]
        changes.append(
            sweep(network.lists, blocks, model, reach, 9.0, np.array([node]), np.ones(60, bool), np.ones(60), rng)
        )
        fresh = network.count(blocks.labels)
        assert all(map(np.allclose, blocks, fresh))
        assert changes[-1] == pytest.approx(exact_length(network, model, fresh) - before, abs=1e-4)
    assert np.count_nonzero(changes) > 5
    merges = plan_merges(network, model, blocks.labels, steps := k - network.fewest_blocks)
    lengths = np.array([exact_length(network, model, network.count(merges.after(step))) for step in range(steps + 1)])
    assert merges.lengths == pytest.approx(lengths - lengths[0], abs=0.01)
    return merges.after(steps)


@pytest.mark.parametrize("directed", [False, True])
def test_the_mixed_passes_match_dense_sums(directed):
    rng, (adjacency, shares) = default_rng(0), make_mixed_blocks(30, 3, concentration=1)
    rates = rng.random((3, 3))
    adjacency, rates = (sparse.triu(adjacency).tocsr(), rates) if directed else (adjacency, (rates + rates.T) / 2)
    dense, roles, outcomes, loss = adjacency.toarray(), np.zeros((30, 3), int), np.zeros((2, 3, 3), int), 0.0
    for i, j in pairs_of(30, directed, False):
        joint = np.outer(shares[i], shares[j]) * (rates if dense[i, j] else 1 - rates)
        own, reply = np.unravel_index(joint.argmax(), joint.shape)
        roles[[i, j], [own, reply]] += 1
        outcomes[dense[i, j], own, reply] += 1
        loss -= math.log(joint.sum())
    sides = [adjacency, adjacency.T.tocsr()][: 1 + directed]
    assert expect(sides, shares, rates, np.arange(30), never_stop()).loss == pytest.approx(loss)
    expected = codes.mixed_length(roles, outcomes, directed)
    assert hard_length(adjacency, directed, shares, rates, never_stop()) == pytest.approx(expected)


@pytest.mark.parametrize("model", [CORRECTED, ASSORTATIVE])
def test_dnml_simple_reaches_the_likelihood_that_a_general_optimiser_does(model):
    adjacency, labels = make_blocks(30, 3, degree=8, mixing=0.4)
    i, j = np.triu_indices(30, 1)
    present, inside = adjacency.toarray()[i, j], labels[i] == labels[j]
    cells = 3 * labels[i] + labels[j] if model == CORRECTED else np.where(inside, 1 + labels[i], 0)

    def loss(logs):
        means = np.exp(logs[i] + logs[j] + logs[30 + cells])
        return np.where(present, -np.log(-np.expm1(-means)), means).sum()

    network = Network(adjacency, False)
    terms = terms_of(network, model, blocks := network.count(labels))
    reached = simple_length(network, model, blocks) - sum(terms) + terms.edges
    assert reached == pytest.approx(optimize.minimize(loss, np.full(39, -0.5), method="L-BFGS-B").fun, abs=1)
