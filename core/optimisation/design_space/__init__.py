"""Where all the limits on the responses hold in production: the chance, the safest setpoint, and safe ranges."""
