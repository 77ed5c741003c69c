"""Model families: a folder each, with its data record, learner, criteria and sampler."""
