"""A small compiled rasteriser. Pixels are 0xRRGGBB, and a depth buffer holds 1 / depth, so that 0 is far away."""
