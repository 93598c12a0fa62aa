"""Teaching a finished parser its function tags and traces. It runs that parser's `Engine`."""
