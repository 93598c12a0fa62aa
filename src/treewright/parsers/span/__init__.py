"""The span-chart parser (Kitaev and Klein 2018) and the distance parser (Shen et al. 2018)."""
