"""The search for a certificate. It reads the checker's facts, and none of it is trusted."""
