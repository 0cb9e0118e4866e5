"""`lql auth`: logging in with a key or through OAuth, and out again."""
