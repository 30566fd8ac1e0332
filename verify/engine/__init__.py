"""Search, certification, shrinking, proof and statistics. Knows no paper."""
