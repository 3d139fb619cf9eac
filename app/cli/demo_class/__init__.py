"""A made-up class. Its answers go through the same queue and sandbox as anyone's."""
