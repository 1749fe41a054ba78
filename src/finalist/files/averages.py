"""Tables of averages, from which no bound can be had."""

import re
from collections.abc import Iterable

from finalist.errors import InputError
from finalist.files.roles import ColumnChoice
from finalist.files.sheet import Sheet, is_id_name

_MODEL = re.compile(
    r"(model|method|system|candidate|checkpoint|algorithm|estimator|classifier|agent|llm)s?"
    r"([ _-]?(name|id))?",
    re.IGNORECASE,
)
_OF_MANY_ROWS = re.compile(
    r"((mean|test|val)[ _-])?(accuracy|(roc[ _-])?auc|rmse|r2|win[ _-]rate|standard[ _-]error)",
    re.IGNORECASE,
)


def model_column(sheet: Sheet, offered: Iterable[str]) -> str | None:
    """A column of text whose name says that it names the candidates."""
    return next((name for name in offered if _MODEL.fullmatch(name) and sheet.is_words(name)), None)


def needs_examples(sheet: Sheet, sign: str, otherwise: str = "") -> InputError:
    return InputError(
        f"{sheet.path} looks like a table of averages: {sign}.",
        "How far a pick can be trusted shows only in the results on each example: give a row for "
        "each example and a column for each candidate, or a line for each pair with `model=` and "
        f"`value=`. To pick from averages with no bound, call finalist.erm. {otherwise}".strip(),
    )


def refuse_averages(sheet: Sheet, roles: dict[str, str], choice: ColumnChoice) -> None:
    """Of a wide table. One with a target holds predictions, which are never averages."""
    if "y" in roles:
        return
    offered, has_id = choice.offered(sheet, roles.values()), choice.id is not None
    if sheet.rows == 1:
        raise needs_examples(sheet, "it has one row")
    otherwise = "If each row is an example after all, name it with `id=`."
    model = model_column(sheet, offered)
    if model and not has_id and sheet.columns[model].cells.n_unique() == sheet.rows:
        raise needs_examples(sheet, f"it has one row for each {model!r}", otherwise)
    if not has_id and not any(is_id_name(name) for name in sheet.columns):
        for name in filter(_OF_MANY_ROWS.fullmatch, offered):
            raise needs_examples(sheet, f"it has a column {name!r}", otherwise)
