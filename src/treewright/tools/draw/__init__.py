"""Pictures of trees: SVG, text for a terminal, and LaTeX."""
