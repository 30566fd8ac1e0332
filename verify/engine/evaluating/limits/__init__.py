"""What a claim's two sides do along a family, as t tends to 0. All divergence is proved here."""
