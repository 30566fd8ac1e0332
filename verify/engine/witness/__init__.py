"""From a witness to the counterexample that is stored, with its script."""
