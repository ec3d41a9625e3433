"""Playing by hand and watching a policy."""
