"""Trajectories and datasets: drawing them, counting them, and losses on them."""
