"""A whole analysis per family, from data as read to a Result. Commands and estimators both call these."""
