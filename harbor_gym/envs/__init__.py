"""One batch of episodes, seen as a Gymnasium env, a Gymnasium vector env or an SB3 VecEnv."""
