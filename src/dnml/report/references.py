"""Works that more than one family's methods paragraph cites."""

DNML = (
    "Yamanishi, K., Wu, T., Sugawara, S. and Okada, M. (2019). The decomposed normalized maximum likelihood "
    "code-length criterion for selecting hierarchical latent variable models. "
    "Data Mining and Knowledge Discovery 33, 1017-1058."
)
MULTINOMIAL = (
    "Kontkanen, P. and Myllym\u00e4ki, P. (2007). A linear-time algorithm for computing the multinomial "
    "stochastic complexity. Information Processing Letters 103, 227-233."
)
NML = (
    "Rissanen, J. (1996). Fisher information and stochastic complexity. "
    "IEEE Transactions on Information Theory 42, 40-47."
)
ULNML_BOUND = (
    "Miyaguchi, K. and Yamanishi, K. (2018). High-dimensional penalty selection via minimum description length "
    "principle. Machine Learning 107, 1283-1302."
)
LNML_GRADIENT = (
    "Miyaguchi, K., Matsushima, S. and Yamanishi, K. (2017). Sparse graphical modeling via stochastic complexity. "
    "SIAM Data Mining, 723-731."
)
