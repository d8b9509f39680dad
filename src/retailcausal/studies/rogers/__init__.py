"""Rogers (2020): his protocol and claims."""
