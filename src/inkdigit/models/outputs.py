"""What the networks' outputs mean. Training and reading share these."""

FRAME_WIDTH = 4

# After a frame's symbol scores come these. A model file names the ones that its networks give.
# `inside` says whether the frame is within the writing, and `top` and `bottom` are its edges as
# shares of the height. All but those two are logits.
SIDE_OUTPUTS = ("crossed_out", "clipped", "several_lines", "inside", "top", "bottom", "upside_down")
EXTENT = ("inside", "top", "bottom")
FAULTS = tuple(name for name in SIDE_OUTPUTS if name not in EXTENT)

# The detector's maps have a cell for every 4 pixels. The first are logits, one for each thing it
# finds, high along that thing's centre line. Heights are logarithms of pixels over 16.
CELL = 4
THINGS = ("number", "amount", "amount_box", "date", "micr")
HEIGHT, BOX_HEIGHT, ANGLE = 5, 6, 7
MAPS = 8
UNIT_HEIGHT = 16
CHEQUE_WIDTH = 576  # pixels, as the detector sees a cheque
