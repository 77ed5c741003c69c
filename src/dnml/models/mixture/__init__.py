"""What all finite mixtures share: weighted rows, accelerated EM, split and merge moves, the criteria."""
