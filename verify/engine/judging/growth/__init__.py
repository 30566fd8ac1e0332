"""How the constant of a bound grows: along which family, by what law, and what would mend it."""
