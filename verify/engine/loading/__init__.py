"""From a selector to its claims, and what their results rest on."""
