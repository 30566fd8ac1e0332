"""The provers, which `provers` lists, and the checks on their reading of a claim."""
