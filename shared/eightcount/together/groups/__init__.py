"""How closely a group dances together, after SyncUp (Zhou, Xu and Yatani, 2021)."""
