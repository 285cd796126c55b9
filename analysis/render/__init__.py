"""One description of a page becomes HTML, CSV and LaTeX tables, and SVG and PDF figures."""
