"""Studios, members, sign-ins, consent, rigs and lessons. It drives export, erasure and retention."""
