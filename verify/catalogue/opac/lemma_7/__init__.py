"""Lemma 7: the change of trajectory measure."""
