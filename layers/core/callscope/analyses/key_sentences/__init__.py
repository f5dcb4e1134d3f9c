"""The few sentences that say what was wanted and what was done."""
