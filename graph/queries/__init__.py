"""Questions about particular kinds that several rules ask."""
