"""Code that the host sends into a slot. It may import the standard library and NumPy alone."""
