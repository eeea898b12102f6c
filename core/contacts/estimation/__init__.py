"""Contact forces estimated from what a scan can see."""
