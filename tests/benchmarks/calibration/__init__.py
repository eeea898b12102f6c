"""Calibration: runs needed beside its peers, how often its intervals hold, and its time."""
