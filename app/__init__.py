"""All of Grainfit's presentation. Holds no statistics."""
