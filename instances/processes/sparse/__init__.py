"""Users' MDPs, which are large, sparse and named: their optimal values and their occupancies."""
