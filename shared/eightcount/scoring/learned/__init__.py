"""Layer 2 of scoring: encoders and a reference-guided head, which correct the measures' scores."""
