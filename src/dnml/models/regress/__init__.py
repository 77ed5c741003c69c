"""Which variables predict a target: linear and logistic regression with penalties chosen by code length."""
