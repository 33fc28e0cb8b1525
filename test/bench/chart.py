"""Bar charts side by side, as an SVG that reads on a light page and on a dark one."""

from html import escape

# Mid-tones, because an image cannot know the colour of the page behind it.
TEXT, OURS, OTHERS = "#767d87", "#2f81f7", "#9aa3ad"
NAMES, PANEL, BAR, ROW, TOP = 120, 310, 220, 30, 34


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>'


def write_chart(path, panels, caption):
    """Each panel is (title, unit, {name: value}). All have the same names, and the first name is highlighted."""
    names = list(panels[0][2])
    width, height = NAMES + PANEL * len(panels), TOP + ROW * len(names) + 28
    parts = [text(NAMES - 12, TOP + ROW * row + 15, name, ' text-anchor="end"') for row, name in enumerate(names)]
    for column, (title, unit, values) in enumerate(panels):
        left = NAMES + PANEL * column
        parts.append(text(left, 20, title, ' font-weight="600"'))
        for row, name in enumerate(names):
            top, length = TOP + ROW * row, BAR * values[name] / max(values.values())
            colour = OTHERS if row else OURS
            parts.append(f'<rect x="{left}" y="{top}" width="{length:.1f}" height="20" rx="2" fill="{colour}"/>')
            parts.append(text(left + length + 8, top + 15, f"{values[name]:,.0f} {unit}"))
    parts.append(text(NAMES, height - 10, caption, ' font-size="12"'))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        f' role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="14" fill="{TEXT}">'
    )
    path.write_text("\n".join([opening, f"<title>{escape(caption)}</title>", *parts, "</svg>\n"]), encoding="utf-8")
