"""The child process of the OpenClaw adapter. It translates between JSON-RPC and `Service`."""
