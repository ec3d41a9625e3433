"""Pictures of a simulation. Reads state and never changes it."""
