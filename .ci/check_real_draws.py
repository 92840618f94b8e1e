"""Draws the real SDL and NanoVG shaders in pairs, and checks the pictures and the wave model.

Each expected picture is computed here from what the shader is for. The driver is the one that
VK_ICD_FILENAMES names.
"""

import argparse
import colorsys
import json
import math
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

Color = Sequence[float]
Words = Sequence[int]
Slot = tuple[int, int]  # A usage slot's kind, and its number in the program.
Painter = Callable[[float, float], Color | None]  # By a pixel's centre; None leaves it be.

WIDTH, HEIGHT = 80, 64
LEFT, TOP, RIGHT, BOTTOM = 8, 8, 72, 56
CORNERS = [(LEFT, TOP), (RIGHT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)]
BACKGROUND = 0x40
TEXTURE_WIDTH, TEXTURE_HEIGHT, PITCH = 16, 12, 64

TEXTURE, SAMPLER, CONSTANTS, FETCH_SHADER, VERTEX_BUFFERS, MORE_DATA = 0, 1, 2, 18, 23, 27
FLOAT_FORMATS = {2: 11, 4: 14}  # DATA_FORMAT by the number of components
BYTE_FORMATS = {1: 1, 2: 3, 4: 10}
XYZW, XXXY = 0o7654, 0o5444
POINT_SAMPLER = [0, 0, 0, 0]
NANOVG_KINDS = ["gradient", "image", "stencil", "triangles"]  # As its shader numbers them.

STAGE_REGISTERS = {
    "VS": ["SPI_VS_OUT_CONFIG", "SPI_SHADER_POS_FORMAT", "PA_CL_VS_OUT_CNTL"],
    "PS": ["SPI_SHADER_Z_FORMAT", "SPI_SHADER_COL_FORMAT", "SPI_PS_INPUT_ENA", "SPI_PS_INPUT_ADDR",
           "SPI_PS_IN_CONTROL", "SPI_BARYC_CNTL", "DB_SHADER_CONTROL", "CB_SHADER_MASK"],
}
# The capabilities from GroupNonUniform to GroupNonUniformQuad. None of these shaders swizzles.
OP_CAPABILITY, SUBGROUP_CAPABILITIES = 2 << 16 | 17, range(61, 69)


def pack(kind: str, values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}{kind}", *values)


def to_bytes(color: Color) -> bytes:
    return bytes(round(255 * saturate(channel)) for channel in color)


def saturate(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def times(a: Color, b: Color) -> Color:
    return [x * y for x, y in zip(a, b)]


def across(x: float, y: float) -> tuple[float, float]:
    """From (0, 0) to (1, 1) over the rectangle that is drawn."""
    return (x - LEFT) / (RIGHT - LEFT), (y - TOP) / (BOTTOM - TOP)


@dataclass
class Texture:
    texel: Callable[[float, float], Color]  # By its centre, from 0 to 1.
    channel_sources: int = XYZW
    shrink: int = 1

    @property
    def size(self) -> tuple[int, int]:
        return TEXTURE_WIDTH // self.shrink, TEXTURE_HEIGHT // self.shrink

    def stored(self, column: int, row: int) -> bytes:
        width, height = self.size
        return to_bytes(self.texel((column + 0.5) / width, (row + 0.5) / height))

    def at(self, s: float, t: float) -> Color:
        width, height = self.size
        stored = self.stored(math.floor(s * width) % width, math.floor(t * height) % height)
        return [byte / 255 for byte in stored]


@dataclass
class Draw:
    """A case in the making."""

    gcnspv: ClassVar[Path]
    registers: dict[str, int] = field(default_factory=lambda: {"CB_TARGET_MASK": 0xF})
    memory: list[dict[str, object]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def place(self, data: bytes) -> int:
        address = 0x21_0000_0000 + 0x10000 * len(self.memory)
        self.memory.append({"address": address, "hex": data.hex()})
        return address

    def pointer(self, data: bytes) -> Words:
        high, low = divmod(self.place(data), 1 << 32)
        return [low, high]

    def buffer(self, records: Sequence[Color]) -> Words:
        components = len(records[0])
        low, high = self.pointer(b"".join(pack("f", record) for record in records))
        return [low, high | 4 * components << 16, len(records),
                XYZW | 7 << 12 | FLOAT_FORMATS[components] << 15]

    def textures(self, *textures: Texture) -> dict[Slot, Words]:
        slots: dict[Slot, Words] = {}
        for number, texture in enumerate(textures):
            width, height = texture.size
            rows = (texture.stored(x, y) for y in range(height) for x in range(PITCH))
            slots[SAMPLER, number] = POINT_SAMPLER
            slots[TEXTURE, number] = [
                self.place(b"".join(rows)) >> 8, BYTE_FORMATS[len(texture.stored(0, 0))] << 20,
                width - 1 | height - 1 << 14, texture.channel_sources | 8 << 20 | 9 << 28,
                PITCH - 1 << 13, 0, 0, 0]
        return slots

    def vertices(self, *attributes: Sequence[Color]) -> dict[Slot, Words]:
        """With the fetch shader that a program would make: input n goes to v(4n + 4)."""
        code = []
        for n, attribute in enumerate(attributes):
            code += [0xC0860300 | 4 * n,  # s_load_dwordx4 s[12:15], s[2:3], 4n
                     0xBF8C0000,  # s_waitcnt 0
                     0xE0002000 | len(attribute[0]) - 1 << 18,  # buffer_load_format_*, idxen
                     0x80030000 | 4 * n + 4 << 8]
        code += [0xBF8C0000, 0xBE802000]  # s_waitcnt 0; s_setpc_b64 s[0:1]
        table = [word for attribute in attributes for word in self.buffer(attribute)]
        return {(FETCH_SHADER, 0): self.pointer(pack("I", code)),
                (VERTEX_BUFFERS, 0): self.pointer(pack("I", table))}

    def bind(self, stage: str, path: Path, resources: dict[Slot, Words]) -> None:
        """Loads a .sb file, and puts the resources where its usage slots ask for them."""
        self.files.append(path)
        file = path.read_bytes()
        names = [f"SPI_SHADER_PGM_RSRC{n}_{stage}" for n in (1, 2)] + STAGE_REGISTERS[stage]
        self.registers.update(zip(names, struct.unpack_from(f"<{len(names)}I", file, 0x44)))
        self.registers[f"SPI_SHADER_PGM_LO_{stage}"] = self.place(file[0x34 + 4 * file[0x2D]:]) >> 8

        start = 0x48 + 4 * len(names)
        slots = list(struct.iter_unpack("4B", file[start:start + 4 * file[0x37]]))
        user_data = [0] * 64
        # The block of further user data can be placed only when it is filled.
        for kind, number, first, _ in sorted(slots, key=lambda slot: bool(slot[0] == MORE_DATA)):
            words = (self.pointer(pack("I", user_data[16:])) if kind == MORE_DATA
                     else resources[kind, number])
            user_data[first:first + len(words)] = words
        for index, word in enumerate(user_data[:16]):
            self.registers[f"SPI_SHADER_USER_DATA_{stage}_{index}"] = word

    def link(self) -> None:
        """As `translate --pair` does, so that the picture checks that too."""
        with tempfile.TemporaryDirectory() as out:
            subprocess.run([self.gcnspv, "translate", "--validate", "--pair", *self.files, "-o", out],
                           stdout=subprocess.DEVNULL, check=True)
            stages = json.loads(next(Path(out).glob("*.json")).read_bytes())["stages"]
        self.registers |= {name: int(value, 16) for name, value in stages[-1]["registers"].items()
                           if name.startswith("SPI_PS_INPUT_CNTL")}

    def finish(self, paint: Painter) -> dict[str, object]:
        self.link()
        blank = bytes([BACKGROUND] * 4)
        picture = b""
        for y in range(HEIGHT):
            for x in range(WIDTH):
                color = paint(x + 0.5, y + 0.5) if LEFT <= x < RIGHT and TOP <= y < BOTTOM else None
                picture += blank if color is None else to_bytes(color)
        target = self.place(blank * WIDTH * HEIGHT)
        return {
            "format": 1, "registers": self.registers, "memory": self.memory,
            "draw": {"topology": "triangle_strip", "vertices": 4, "width": WIDTH, "height": HEIGHT,
                     "targets": [{"slot": 0, "address": target, "format": "R8G8B8A8_UNORM"}]},
            "expect": [{"address": target, "hex": picture.hex(), "abs": 1}],
        }


def rainbow(s: float, t: float) -> Color:
    """Hues from left to right, darker downwards, and more opaque to the right."""
    return [*colorsys.hsv_to_rgb(s, 0.9, 1 - 0.7 * t), 0.6 + 0.4 * s]


@dataclass
class Yuv:
    """A standard's weights of red and blue in luma, and the codes that it spans."""

    red: float
    blue: float
    black: int = 16
    luma_range: int = 219
    chroma_range: int = 224

    def encode(self, color: Color) -> Color:
        r, g, b = color[:3]
        luma = self.red * r + (1 - self.red - self.blue) * g + self.blue * b
        chroma = [(b - luma) / (2 - 2 * self.blue), (r - luma) / (2 - 2 * self.red)]
        return [(self.black + self.luma_range * luma) / 255,
                *((128 + self.chroma_range * c) / 255 for c in chroma)]

    def decode(self, y: float, u: float, v: float) -> Color:
        luma = (255 * y - self.black) / self.luma_range
        r = luma + (255 * v - 128) / self.chroma_range * (2 - 2 * self.red)
        b = luma + (255 * u - 128) / self.chroma_range * (2 - 2 * self.blue)
        return [r, (luma - self.red * r - self.blue * b) / (1 - self.red - self.blue), b, 1]


def sdl_draw(folder: Path, name: str, textures: Sequence[Texture],
             color_of: Callable[[Color], Color]) -> dict[str, object]:
    """`color_of` is given the channels of all the textures. The vertex colour modulates it."""
    def tint(s: float, t: float) -> Color:
        return [1 - 0.2 * s, 0.9, 0.8 + 0.2 * t, 1] if textures else [0.9, 0.5 * s, t, 1 - 0.2 * s]

    def paint(x: float, y: float) -> Color:
        s, t = across(x, y)
        return times(color_of([c for texture in textures for c in texture.at(s, t)]), tint(s, t))

    draw = Draw()
    coordinates = [across(*corner) for corner in CORNERS]
    projection: list[Color] = [[2 / WIDTH, 0, 0, 0], [0, 2 / HEIGHT, 0, 0], [0] * 4, [-1, -1, 0, 1]]
    draw.bind("VS", folder / "vertex_default.sb", {
        **draw.vertices(CORNERS, [tint(*at) for at in coordinates], coordinates),
        (CONSTANTS, 0): draw.buffer(projection)})
    draw.bind("PS", folder / f"fragment_{name}.sb", draw.textures(*textures))
    return draw.finish(paint)


def sdl_yuv_draw(folder: Path, name: str, standard: Yuv) -> dict[str, object]:
    def plane(channels: slice, sources: int, shrink: int) -> Texture:
        return Texture(lambda s, t: standard.encode(rainbow(s, t))[channels], sources, shrink)

    chroma = ([plane(slice(1, 3), XXXY, 2)] if "nv12" in name
              else [plane(slice(1, 2), XYZW, 2), plane(slice(2, 3), XYZW, 2)])
    return sdl_draw(folder, name, [plane(slice(0, 1), XYZW, 1), *chroma],
                    lambda channels: standard.decode(*channels))


def sdl_draws(folder: Path) -> Iterator[tuple[str, dict[str, object]]]:
    yield "solid", sdl_draw(folder, "solid", [], lambda _: [1, 1, 1, 1])
    # SDL names a format by a 32-bit word's bytes from the highest down.
    orders: dict[str, Callable[[Color], Color]] = {
        "texture_argb": lambda c: [c[2], c[1], c[0], c[3]],
        "texture_rgb": lambda c: [c[2], c[1], c[0], 1],
        "texture_bgr": lambda c: [c[0], c[1], c[2], 1],
    }
    for name, color_of in orders.items():
        yield name, sdl_draw(folder, name, [Texture(rainbow)], color_of)
    jpeg = Yuv(0.299, 0.114, 0, 255, 255)
    standards = {"texture_yuv_jpeg": jpeg, "texture_nv12_jpeg": jpeg,
                 "texture_yuv_bt601": Yuv(0.299, 0.114), "texture_yuv_bt709": Yuv(0.2126, 0.0722)}
    for name, standard in standards.items():
        yield name, sdl_yuv_draw(folder, name, standard)


def nanovg_draw(folder: Path, kind: str) -> dict[str, object]:
    """The paint and the scissor are centred. A stroke's sides fade until discarded."""
    inner, outer = [1.0, 0.8, 0.2, 1.0], [0.1, 0.2, 0.9, 0.8]
    extent, radius, feather = (20.0, 12.0), 7.0, 14.0
    scissor, stroke_scale, faintest = (40.0, 20.25), 4.0, 0.3
    image = Texture(rainbow)

    def box_gradient(x: float, y: float) -> Color:
        dx, dy = abs(x) - extent[0] + radius, abs(y) - extent[1] + radius
        distance = min(max(dx, dy), 0) + math.hypot(max(dx, 0), max(dy, 0)) - radius
        along = saturate(distance / feather + 0.5)
        return [a + (b - a) * along for a, b in zip(inner, outer)]

    def paint(x: float, y: float) -> Color | None:
        s, t = across(x, y)
        stroke = min(1, (1 - abs(2 * s - 1)) * stroke_scale) * (0.5 + 0.5 * t)
        if stroke < faintest:
            return None
        x, y = x - WIDTH / 2, y - HEIGHT / 2
        inside = saturate(0.5 + scissor[0] - abs(x)) * saturate(0.5 + scissor[1] - abs(y))
        if kind == "gradient":
            return times(box_gradient(x, y), [stroke * inside] * 4)
        if kind == "image":
            pattern = image.at((x + 0.1) / extent[0], y / extent[1])
            return times(times(pattern, inner), [stroke * inside] * 4)
        if kind == "triangles":
            return times(times(image.at(s, 0.5 + 0.5 * t), inner), [inside] * 4)
        return [1, 1, 1, 1]

    def moved(x: float, y: float) -> list[Color]:
        return [[1, 0, 0, 0], [0, 1, 0, 0], [x, y, 1, 0]]

    draw = Draw()
    coordinates = [(s, 0.5 + 0.5 * t) for s, t in (across(*corner) for corner in CORNERS)]
    # A negative height turns OpenGL's picture over, as the viewport does not.
    draw.bind("VS", folder / "vert.sb", {
        **draw.vertices([(x, y - HEIGHT) for x, y in CORNERS], coordinates),
        (CONSTANTS, 0): draw.buffer([[WIDTH, -HEIGHT, 0, 0]])})
    centred = (-WIDTH / 2, HEIGHT / 2)
    # The nudge keeps the pattern's lookups off the edges of its texels.
    constants = [*moved(*centred), *moved(centred[0] + (0.1 if kind == "image" else 0), centred[1]),
                 inner, outer, [*scissor, 1, 1], [*extent, radius, feather],
                 [stroke_scale, faintest, 0, NANOVG_KINDS.index(kind)]]
    draw.bind("PS", folder / "frag.sb",
              {**draw.textures(image), (CONSTANTS, 0): draw.buffer(constants)})
    return draw.finish(paint)


def write_cases(real: Path, folder: Path) -> None:
    cases = {f"sdl_{name}": case for name, case in sdl_draws(real / "sdl")}
    cases |= {f"nanovg_{kind}": nanovg_draw(real / "nanovg", kind) for kind in NANOVG_KINDS}
    folder.mkdir(parents=True, exist_ok=True)
    for name, case in cases.items():
        (folder / f"{name}.case.json").write_text(json.dumps(case), encoding="utf-8")


def wave_model_faults(folder: Path) -> Iterator[str]:
    for reflection in sorted(folder.rglob("*.json")):
        for stage in json.loads(reflection.read_text(encoding="utf-8"))["stages"]:
            module = reflection.with_suffix(f".{stage['stage']}.spv")
            words = [word for word, in struct.iter_unpack("<I", module.read_bytes()[20:])]
            if stage["waveModel"] != "lane":
                yield f"{module.name} is {stage['waveModel']}: {stage['waveModelReason']}"
            elif any(op == OP_CAPABILITY and capability in SUBGROUP_CAPABILITIES
                     for op, capability in zip(words[::2], words[1::2])):
                yield f"{module.name} uses subgroup operations"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv", type=Path)
    parser.add_argument("real", type=Path, help="the folder that holds sdl/ and nanovg/")
    parser.add_argument("--keep", type=Path, help="a folder to leave the cases and pictures in")
    args = parser.parse_args()
    Draw.gcnspv = args.gcnspv

    with tempfile.TemporaryDirectory() as scratch:
        cases, modules = (args.keep or Path(scratch)) / "cases", Path(scratch, "modules")
        write_cases(args.real, cases)
        for fetch in ("pulled", "attributes"):
            run = subprocess.run([args.gcnspv, "run", cases, "--validation-layer", "--jobs", "1",
                                  "--vertex-fetch", fetch, "--png", cases.parent / "pictures"],
                                 stdout=subprocess.PIPE, text=True, check=False)
            others = [line for line in run.stdout.splitlines() if not line.startswith("PASS ")]
            print(f"vertices {fetch}:", "\n".join(others))
            if run.returncode != 0 or len(others) != 1:
                return 1
        sources = [cases, args.real / "sdl", args.real / "nanovg"]
        if subprocess.call([args.gcnspv, "translate", "--validate", *sources, "-o", modules]) != 0:
            return 1
        faults = list(wave_model_faults(modules))
        count = len(list(modules.rglob("*.spv")))
    for fault in faults:
        print("FAIL", fault)
    print(f"{count - len(faults)} of {count} modules take the lane model and use no subgroups")
    return 0 if count > 0 and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
