from sklearn.utils.estimator_checks import parametrize_with_checks

import dnml


@parametrize_with_checks([dnml.GaussianMixture(range(1, 3)), dnml.LatentClassModel(range(1, 3), n_init=2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)
