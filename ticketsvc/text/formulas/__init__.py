"""TeX and MathML are brought to one line of symbols, which is then said."""
