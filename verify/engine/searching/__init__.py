"""Proposing cases that may violate a claim, and making a witness simple."""
