"""Right answers, computed in ways that share neither code nor formulas with the firmware.

Nothing here is constant-time. Encodings have a fixed length and, but for P-256, are little-endian:

scalar         the curve's full length, neither clamped nor reduced
field element  any value, which stands for its residue; outputs are canonical
x-only point   one field element; infinity is all zeros
affine point   x, then y; Weierstrass infinity is all zeros, and the Edwards identity is (0, 1)
tower element  32 coefficients; that of alpha^i beta^j gamma^k delta^l theta^m is at index
               i + 2j + 4k + 8l + 16m
"""
