"""Sea trials: standard manoeuvres run on any boat."""
