"""Giving a plot's SVG a second set of colours, for a dark page."""

import colorsys
import re

from matplotlib.colors import to_hex, to_rgb

_PAINT = re.compile(r'(?<=[" ])(fill|stroke): #([0-9a-f]{6})(?=[;"])')
_STYLE = re.compile(r'<\w+ [^<>]*style="[^"]*"')  # never text from logs, whose < is escaped
_CARD, _INK = 0.102, 0.9  # the lightness of the dark theme's cards, and of its text


def with_dark_colours(svg: str) -> str:
    """Return the SVG with a style that follows the colour scheme of the page that shows it."""
    colours = {"000000"}

    def variable(paint: re.Match[str]) -> str:
        colours.add(paint[2])
        return f"{paint[1]}:var(--c{paint[2]},#{paint[2]})"

    svg = _STYLE.sub(lambda tag: _PAINT.sub(variable, tag[0]), svg)
    dark = "".join(f"--c{colour}:{_on_dark(f'#{colour}')};" for colour in sorted(colours))
    rule = f"@media (prefers-color-scheme:dark){{svg{{{dark}fill:var(--c000000)}}}}"
    return svg.replace("</svg>", f"<style>{rule}</style></svg>")


def _on_dark(colour: str) -> str:
    """Return the colour to use on a dark page.

    Greys are inverted. Other colours stay, so that a model looks the same in both themes, and are
    only lightened if they would be hard to see.
    """
    hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    if saturation < 0.05:
        lightness = _CARD + (1 - lightness) * (_INK - _CARD)
    else:
        lightness = max(lightness, 0.38 if saturation > 0.7 else 0.48)
    return to_hex(colorsys.hls_to_rgb(hue, lightness, saturation))
