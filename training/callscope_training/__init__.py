"""Trains the models that `callscope` runs. Needs the `train` extra."""
