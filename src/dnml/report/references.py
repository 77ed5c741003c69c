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
