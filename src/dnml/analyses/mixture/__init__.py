"""What the analyses of latent classes and of clusters share."""
