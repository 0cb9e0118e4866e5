"""A local, Linear-like workspace. Start at `workspace.Sandbox` (in process) or `server.Server` (loopback HTTP)."""
