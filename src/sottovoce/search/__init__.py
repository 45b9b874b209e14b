"""Methods that turn a query into probes, and the pooling and ranking of what comes back."""
