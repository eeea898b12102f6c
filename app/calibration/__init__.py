"""The Calibration workspace: from measurements to the parameters that give them."""
