"""Lays figures out for templates/charts/figure.html to draw as SVG.

The numbers come from learners' code, so whatever `grader.figures` accepts must draw. Shapes are in
a box `WIDTH` units wide that scales with the page. Text is placed by percentages and does not
scale, so it stays readable on a phone.
"""
