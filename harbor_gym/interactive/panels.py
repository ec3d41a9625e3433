"""The list of keys, notices, and the debrief."""

from collections.abc import Sequence

from harbor_gym.interactive.result import Result
from harbor_gym.outcome import Outcome
from harbor_gym.rendering import palette
from harbor_gym.rendering.canvas import Canvas, text_width
from harbor_gym.rendering.instruments import BAR_PX, MARGIN_PX

Rows = Sequence[tuple[str, str]]

DEBRIEF_PX = 290
_TOP_PX, _ROW_PX = 74, 17


def draw_keys(canvas: Canvas, keys: Rows) -> None:
    key_px, meaning_px = (max(text_width(row[column], 12) for row in keys) for column in (0, 1))
    pitch = min(_ROW_PX, (canvas.height - _TOP_PX - BAR_PX - 3 * MARGIN_PX) // len(keys))
    canvas.panel(MARGIN_PX, _TOP_PX, key_px + meaning_px + 34, pitch * len(keys) + 12)
    for row, (key, meaning) in enumerate(keys):
        canvas.text(key, MARGIN_PX + 12, _TOP_PX + 15 + pitch * row, 12, palette.TRACK)
        canvas.text(meaning, MARGIN_PX + 22 + key_px, _TOP_PX + 15 + pitch * row, 12)


def draw_notice(canvas: Canvas, words: str) -> None:
    canvas.label(words, canvas.width / 2, canvas.height / 4, size=16)


def draw_debrief(canvas: Canvas, result: Result, keys: Rows, rival: tuple[str, Result] | None = None) -> None:
    contact = f"{result.hardest_contact_m_s:.2f} m/s" if result.hardest_contact_m_s else "none"
    rows = [("time", f"{result.time_s:.1f} s", palette.TEXT), ("hardest contact", contact, palette.TEXT)]
    spare_rows = (canvas.height - _TOP_PX - BAR_PX - 130) // _ROW_PX - len(keys) - 4
    metrics = [(name, value) for name, value in result.metrics.items() if name != "hardest_contact_m_s"]
    rows += [
        (name[:28], f"{value:.3g}" if value < 1000 else f"{value:,.0f}", palette.FAINT_TEXT)
        for name, value in metrics[:spare_rows]
    ]
    if rival:
        rows.append((rival[0], f"{rival[1].headline.lower()}, {rival[1].time_s:.1f} s", palette.GHOST))
    left, right = MARGIN_PX + 14, DEBRIEF_PX - 14
    canvas.panel(MARGIN_PX, _TOP_PX, DEBRIEF_PX - MARGIN_PX, 98 + _ROW_PX * (len(rows) + len(keys)))
    colour = palette.GOAL if result.outcome == Outcome.SUCCESS else palette.WARNING
    canvas.text(result.headline, left, _TOP_PX + 27, 24, colour)
    canvas.text(result.reason, left, _TOP_PX + 55, 13)
    for row, (name, figure, colour) in enumerate(rows):
        canvas.text(name, left, _TOP_PX + 82 + _ROW_PX * row, 13, colour)
        canvas.text(figure, right, _TOP_PX + 82 + _ROW_PX * row, 13, colour, 1)
    for row, (key, meaning) in enumerate(keys, len(rows)):
        canvas.text(key, left, _TOP_PX + 94 + _ROW_PX * row, 12, palette.TRACK)
        canvas.text(meaning, left + 40, _TOP_PX + 94 + _ROW_PX * row, 12)
