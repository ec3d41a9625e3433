"""Where an episode starts, what is observed and rewarded, and what counts as success."""
