"""The order of an autoregression, by sequential NML."""
