"""Form fields and rendering shared by every app."""

import re
from html import escape
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.safestring import mark_safe

# Overrides and isolates can make one member's text rewrite the text around it.
BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class Form(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""


class ProseField(forms.CharField):
    """Text of several lines. A line break counts as one character, as it does in the browser."""

    widget = forms.Textarea(attrs={"rows": 3, "dir": "auto"})

    def to_python(self, value: Any) -> str:
        return BIDI_CONTROLS.sub("", super().to_python(value) or "").replace("\r\n", "\n").strip()


class LineField(ProseField):
    """Text of one line."""

    widget = forms.TextInput(attrs={"dir": "auto"})  # type: ignore[assignment]

    def to_python(self, value: Any) -> str:
        return " ".join(super().to_python(value).split())


class QuickSelect(forms.Select):
    """Django renders a template for each option, and some forms have hundreds."""

    template_name = "forms/select.html"

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        chosen = self.format_value(value)
        options = "".join(
            f'<option value="{escape(key)}"{" selected" * (key in chosen)}>{escape(str(label))}'
            for key, label in ((str(key), label) for key, label in self.choices)
        )
        return forms.Widget.get_context(self, name, value, attrs) | {"options": mark_safe(options)}


def whole_number(text: str | None) -> int | None:
    """An id or an offset from a query string, or None if it is not one."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else None
