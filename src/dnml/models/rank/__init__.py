"""Matrix and tensor factorisations, and the codes that choose their rank."""
