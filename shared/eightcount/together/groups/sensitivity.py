"""SyncUp's λ: the power to which a limb's distance, from 0 to 1, is raised. A small one shows up small differences."""

DEFAULT_SENSITIVITY = 0.885
MIN_SENSITIVITY, MAX_SENSITIVITY = 0.33, 3.0
