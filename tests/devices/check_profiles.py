#!/usr/bin/env python3
"""Checks gcnspv's built-in profiles against the test devices that stand for the same GPUs."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

RUN = Path(__file__).with_name("run")
MASKS = ["nvidia", "intel", "apple"]
# No built-in profile asks for these.
OPTIONAL = {"maximalReconvergence", "floatControls2"}
# What the probe finds on any Radeon, and what depends on its generation.
OF_RADEONS = {"canFlushSingles", "fusesDoubles", "definesRootsAndLogs", "ordersExtremes",
              "saturatesIntegers", "boundsFractions", "preciseReciprocals", "exactRootsAndLogs",
              "reducesAngles", "computesWithZeros"}
PROBED = OF_RADEONS | {"fusesSingles", "singlesUnasked", "doublesUnasked", "extremesPassDenormals"}
SYSTEM_RADV = f"/usr/lib/{os.uname().machine}-linux-gnu/libvulkan_radeon.so"


def printed(*command, **environment):
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True,
                                     env=os.environ | environment).stdout)


def comparisons(gcnspv):
    """The name of a built-in profile, that of a device, and the values that it must match."""

    def on(*device):
        return printed(RUN, "--build", gcnspv.parent, *device, gcnspv, "profile")

    def only(keys, profile):
        return {key: profile[key] for key in keys}

    def reported(profile):
        """A driver that executes nothing cannot show the rest, nor can a mask."""
        return only(profile.keys() - PROBED, profile)

    masked = {name: on(name) for name in MASKS}
    # A mask can hide only what lavapipe has, and that shows through one of the others.
    offered = {key for profile in masked.values() for key, value in profile.items()
               if value is True and not key.startswith("avoid")}
    for name, profile in masked.items():
        yield name, f"the mask {name}", reported(only(offered, profile))
    yield "intel", "anv", reported(on("anv"))
    yield "sea-islands", "the system's RADV", reported(printed(
        gcnspv, "profile", RADV_FORCE_FAMILY="BONAIRE",
        VK_ICD_FILENAMES=str(next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json")))))
    yield "sea-islands", "the software Radeon with the system's RADV", only(
        PROBED, on("radeon64", "env", f"WRAPPED_DRIVER={SYSTEM_RADV}"))
    for mesa in ("25.0", "current"):
        yield "radeon", f"the software Radeon with Mesa {mesa}", only(
            OF_RADEONS, on("--mesa", mesa, "radeon64"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv", type=Path, help="the program, in its build folder")
    gcnspv = parser.parse_args().gcnspv.resolve()
    faults = 0
    for name, device, found in comparisons(gcnspv):
        built_in = printed(gcnspv, "profile", name)
        keys = sorted(found.keys() - OPTIONAL)
        wrong = [f"{key} is {built_in[key]}, not {found[key]}" for key in keys
                 if built_in[key] != found[key]]
        print(f"{name} against {device}:", "; ".join(wrong) or f"{len(keys)} keys agree")
        faults += len(wrong)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
