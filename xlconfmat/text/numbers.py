"""Numbers as a language writes them: rounded half up as in Excel, never to a false 0 or 100 %."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from babel import Locale
from babel.numbers import format_decimal, format_percent

from xlconfmat.core.messages import Change, Number, PValue, Rate

DECIMALS = 3
STEP = Decimal(1).scaleb(-DECIMALS)


def count(value: int, locale: Locale) -> str:
    return _spaced(format_decimal(value, locale=locale))


def rate(share: Rate, locale: Locale) -> str:
    pattern = locale.percent_formats[None].pattern
    if share.exact:
        pattern = pattern.replace("0", "0.########")
        return _spaced(format_percent(_decimal(share.value), pattern, locale))
    sign, shown = _guarded(share.value)
    return sign + _spaced(format_percent(shown, pattern.replace("0", "0.0"), locale))


def number(score: Number, locale: Locale) -> str:
    if score.exact:
        value = Decimal(repr(score.value))
        return _spaced(format_decimal(value, "#,##0.#", locale, decimal_quantization=False))
    sign, shown = _guarded(score.value)
    return sign + _spaced(format_decimal(shown, "#,##0.000", locale))


def change(difference: Change, locale: Locale) -> str:
    """Signed, and with more decimals where a real change would read as none."""
    size = abs(_decimal(difference.value)).quantize(Decimal("1e-12"))
    shown = size.quantize(STEP, ROUND_HALF_UP) or Decimal(f"{size:.0e}")
    sign = "" if not size else "+" if difference.value > 0 else "-"
    value, pattern = (shown * 100, "0.0#######") if difference.points else (shown, "0.000#######")
    return sign + format_decimal(value, pattern, locale)


def p_value(p: PValue, locale: Locale) -> str:
    if p.value < STEP:
        return "p\u00a0<\u00a0" + number(Number(float(STEP)), locale)
    return "p\u00a0=\u00a0" + format_decimal(_rounded(p.value), "0.000", locale)


def long_date(day: date, locale: Locale) -> str:
    from babel.dates import format_date

    return format_date(day, "long", locale)


def _decimal(value: float) -> Decimal:
    # Excel keeps 15 digits, so that 0.0625 less a rounding error still goes up.
    return Decimal(f"{value:.15g}")


def _rounded(value: float) -> Decimal:
    # Adding zero turns -0 into 0.
    return _decimal(value).quantize(STEP, ROUND_HALF_UP) + 0


def _guarded(value: float) -> tuple[str, Decimal]:
    shown = _rounded(value)
    if shown == 0 and value > 1e-15:
        return "<\u00a0", STEP
    if shown == 1 and _decimal(value) < 1:
        return ">\u00a0", 1 - STEP
    return "", shown


def _spaced(text: str) -> str:
    # Windows consoles and many fonts lack the narrow no-break space.
    return text.replace("\u202f", "\u00a0")
