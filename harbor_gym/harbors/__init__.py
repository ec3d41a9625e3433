"""What is built once for a harbour: generated layouts, the scene of obstacles, routes and approaches."""
