"""compare.py REFERENCE PICTURE DIFFERENCE: prints the PSNR, and the reference's own contrast.

It is run by the Python that is unpacked with apitrace, which has Pillow.
"""

import math
import sys

from PIL import Image, ImageChops, ImageStat

GAIN = 8

reference, picture = (Image.open(path).convert("RGB") for path in sys.argv[1:3])
if reference.size != picture.size:
    sys.exit("the pictures differ in size")
difference = ImageChops.difference(reference, picture)
difference.point(lambda value: min(255, GAIN * value)).save(sys.argv[3])
mean_square = sum(error ** 2 for error in ImageStat.Stat(difference).rms) / 3
print(10 * math.log10(255 ** 2 / mean_square) if mean_square else math.inf,
      max(ImageStat.Stat(reference).stddev))
