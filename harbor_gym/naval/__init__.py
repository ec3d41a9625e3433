"""Naval architecture done once per boat: hull lines, hydrostatics, propeller curves and estimates."""
