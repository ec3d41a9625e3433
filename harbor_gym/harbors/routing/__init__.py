"""Finding the way through a harbour: the room in its water, the way out of each berth, and routes."""
