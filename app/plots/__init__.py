"""Charts. Each is described once, as a value, and one class draws it on screen, in an image and in the PDF."""
