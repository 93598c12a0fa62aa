"""PDF, which records only where letters stand: from those to words, lines and paragraphs.

Distances are in points. An em is the font's size.
"""
