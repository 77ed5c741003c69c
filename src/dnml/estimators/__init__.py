"""The scikit-learn faces: validate, call the analysis, expose the result."""
