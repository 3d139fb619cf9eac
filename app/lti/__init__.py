"""LTI 1.3 Advantage, as the tool.

It trusts what a registered platform has signed, and only about that platform's own courses and
people. What a browser carries unsigned is a hint at most.
"""
