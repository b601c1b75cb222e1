"""What the networks' outputs mean. Training and reading share these."""

FRAME_WIDTH = 4

# After a frame's symbol scores come these. The first four are logits.
FAULTS = ("crossed_out", "clipped", "several_lines")
INSIDE, TOP, BOTTOM = 3, 4, 5  # is the frame within the writing; its edges as shares of the height
SIDE_OUTPUTS = 6

# The detector's maps have a cell for every 4 pixels. The first are logits, one for each thing it
# finds, high along that thing's centre line. Heights are logarithms of pixels over 16.
CELL = 4
THINGS = ("number", "amount", "amount_box", "date", "micr")
HEIGHT, BOX_HEIGHT, ANGLE = 5, 6, 7
MAPS = 8
UNIT_HEIGHT = 16
CHEQUE_WIDTH = 576  # pixels, as the detector sees a cheque
