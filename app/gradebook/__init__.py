"""What staff see of grades: the grid, the work behind each cell, overrides and exports.

It shows what `app.grades.counting` has decided, and decides nothing itself.
"""
