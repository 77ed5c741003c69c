"""Files and in-memory tables to plain data, and saved models."""
