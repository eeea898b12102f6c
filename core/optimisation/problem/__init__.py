"""A request and its models, as costs over the unit cube."""
