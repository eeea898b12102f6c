"""Dump readers, roses, fabric and force estimation."""
