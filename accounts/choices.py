"""What members can say about themselves. Values are stored: add to them, never rename."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Gender(models.IntegerChoices):
    """Each value is one bit, so that the genders someone seeks add up to a mask."""

    WOMAN = 1, _("Woman")
    MAN = 2, _("Man")
    NON_BINARY = 4, _("Non-binary")
    ANOTHER = 8, _("Another gender")


GENDERS_SOUGHT = {
    Gender.WOMAN: _("Women"),
    Gender.MAN: _("Men"),
    Gender.NON_BINARY: _("Non-binary people"),
    Gender.ANOTHER: _("People of other genders"),
}

ORIENTATION = {
    "straight": _("Straight"),
    "gay": _("Gay"),
    "lesbian": _("Lesbian"),
    "bisexual": _("Bisexual"),
    "pansexual": _("Pansexual"),
    "asexual": _("Asexual"),
    "queer": _("Queer"),
    "questioning": _("Questioning"),
}
LOOKING_FOR = {
    "long_term": _("Something lasting"),
    "short_term": _("Short-term dating"),
    "casual": _("Something casual"),
    "friends": _("New friends"),
}
MONOGAMY = {
    "monogamous": _("Monogamous"),
    "non_monogamous": _("Non-monogamous"),
    "either": _("Open to either"),
}
CHILDREN = {
    "none": _("No children"),
    "at_home": _("Children at home"),
    "elsewhere": _("Children living elsewhere"),
}
WANTS_CHILDREN = {
    "yes": _("Wants children"),
    "maybe": _("Might want children"),
    "no": _("Doesn’t want (more) children"),
}
HOW_OFTEN = {"never": _("Never"), "sometimes": _("Sometimes"), "often": _("Often")}
RELIGION = {
    "agnostic": _("Agnostic"),
    "atheist": _("Atheist"),
    "buddhist": _("Buddhist"),
    "christian": _("Christian"),
    "hindu": _("Hindu"),
    "jewish": _("Jewish"),
    "muslim": _("Muslim"),
    "sikh": _("Sikh"),
    "spiritual": _("Spiritual"),
    "other": _("Another religion"),
}
POLITICS = {
    "left": _("Left"),
    "centre": _("Centre"),
    "right": _("Right"),
    "other": _("Something else"),
    "none": _("Not political"),
}
EDUCATION = {
    "school": _("School"),
    "trade": _("Trade or college"),
    "degree": _("Degree"),
    "postgraduate": _("Postgraduate degree"),
}
DIET = {
    "omnivore": _("Eats everything"),
    "pescatarian": _("Pescatarian"),
    "vegetarian": _("Vegetarian"),
    "vegan": _("Vegan"),
    "halal": _("Halal"),
    "kosher": _("Kosher"),
}
PETS = {"dog": _("Dog"), "cat": _("Cat"), "other": _("Other animals"), "none": _("No pets")}
LANGUAGES = {
    "ar": _("Arabic"),
    "bn": _("Bengali"),
    "zh": _("Chinese"),
    "cs": _("Czech"),
    "da": _("Danish"),
    "nl": _("Dutch"),
    "en": _("English"),
    "tl": _("Filipino"),
    "fi": _("Finnish"),
    "fr": _("French"),
    "de": _("German"),
    "el": _("Greek"),
    "he": _("Hebrew"),
    "hi": _("Hindi"),
    "hu": _("Hungarian"),
    "id": _("Indonesian"),
    "it": _("Italian"),
    "ja": _("Japanese"),
    "ko": _("Korean"),
    "no": _("Norwegian"),
    "fa": _("Persian"),
    "pl": _("Polish"),
    "pt": _("Portuguese"),
    "ro": _("Romanian"),
    "ru": _("Russian"),
    "sgn": _("A sign language"),
    "es": _("Spanish"),
    "sw": _("Swahili"),
    "sv": _("Swedish"),
    "ta": _("Tamil"),
    "th": _("Thai"),
    "tr": _("Turkish"),
    "uk": _("Ukrainian"),
    "ur": _("Urdu"),
    "vi": _("Vietnamese"),
    "other": _("Another language"),
}
