"""The `harbor-gym` command."""
