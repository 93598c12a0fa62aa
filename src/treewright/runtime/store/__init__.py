"""Model folders, configurations, encoders and the cache: everything kept on disk."""
