"""The back end for C: headers, formulas and manifest parts that follow from the curves."""
