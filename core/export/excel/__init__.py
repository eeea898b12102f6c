"""The workbook: a study's results, and its models as live formulae."""
