"""The papers' named hard instances."""
