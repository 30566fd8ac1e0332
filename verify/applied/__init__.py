"""The papers' quantities, theorems and learners, applied to a user's MDP or log."""
