"""What can be asked of a `Store`. `Memory` and the gateway's `Service` are made of these."""
