"""An abstract portrait in SVG for a member without a photo, the same for the same seed."""

import random
from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe

# Sky, sun, shoulders, face, hair. None is a skin colour: the portrait says nothing about anyone.
PALETTES = (
    ("#f6d9b8", "#f0a860", "#b8402a", "#4f9088", "#47293a"),
    ("#d5e3d3", "#f3c969", "#2f6b5e", "#ee7b5b", "#3a2b3f"),
    ("#f4cfc8", "#fbe9d0", "#6b3553", "#e4694b", "#33243a"),
    ("#cddbe8", "#f7b9a3", "#2c4a73", "#f2b53d", "#b8402a"),
    ("#f3e3a9", "#fdf7e3", "#c75b39", "#6f95c4", "#252f45"),
    ("#ddd0e6", "#f6cf8e", "#d2603f", "#8d6fb8", "#2f2447"),
    ("#2f4858", "#e98a5d", "#f2c66d", "#a9d3c3", "#d2603f"),
    ("#7b3346", "#e56b4e", "#f4cfc8", "#f5bd45", "#2e1f2f"),
    ("#e8926a", "#f8d9a5", "#33405c", "#c3b1e1", "#7b3346"),
    ("#3f7f7a", "#a9cdb8", "#f6d9b8", "#e9788b", "#22383f"),
    ("#fbe9d0", "#e9a3a0", "#e0a23c", "#3d5a8a", "#d2603f"),
    ("#e5ead0", "#b7cf9f", "#7b3346", "#5fa38f", "#f0a03a"),
)
# Drawn around a head of radius 17 at the origin: what goes behind it, and what goes over it.
HAIR = (
    ('<circle cy="-5" r="25"/>', ""),
    ('<path d="M-22 0a22 22 0 0 1 44 0v30h-44z"/>', '<path d="M-18 0A18 18 0 0 1 8-17Q4-2-18 0"/>'),
    ('<circle cx="5" cy="-23" r="9"/>', '<path d="M-18-2a18 17 0 0 1 36 0Q0-16-18-2"/>'),
    ("", '<path d="M-18-4a18 16 0 0 1 36 0z"/>'),
    ("", '<path d="M-18 1Q-22-24 6-21q16 2 12 20Q12-9 6-11-6-3-18 1"/>'),
    ('<path d="M-21 0a21 22 0 0 1 42 0v13h-42z"/>', '<path d="M-17-6a17 13 0 0 1 34 0z"/>'),
    (
        '<circle cx="-14" cy="-11" r="10"/><circle cy="-17" r="11"/>'
        '<circle cx="14" cy="-11" r="10"/>',
        "",
    ),
)
SHOULDERS = (
    "M14 101a36 33 0 0 1 72 0z",
    "M18 101 32 74q18-11 36 0l14 27z",
    "M17 101V88q0-19 22-19h22q22 0 22 19v13z",
)


@lru_cache(maxsize=4096)
def portrait(seed: str) -> SafeString:
    pick = random.Random(seed)
    sky, sun, shoulders, face, hair = pick.choice(PALETTES)
    behind, over = pick.choice(HAIR)
    head = (
        f"translate({pick.randint(47, 53)} {pick.randint(49, 52)}) rotate({pick.randint(-12, 12)})"
    )
    return mark_safe(
        '<svg class="picture" viewBox="0 0 100 100" preserveAspectRatio="xMidYMid slice"'
        f' aria-hidden="true"><path d="M0 0h100v100H0z" fill="{sky}"/>'
        f'<circle cx="{pick.randint(5, 95)}" cy="{pick.randint(10, 50)}"'
        f' r="{pick.randint(22, 40)}" fill="{sun}"/>'
        f'<circle cx="{pick.randint(0, 100)}" cy="{pick.randint(60, 100)}"'
        f' r="{pick.randint(25, 45)}" fill="{sun}" opacity=".45"/>'
        f'<g transform="{head}" fill="{hair}">{behind}</g>'
        f'<path d="{pick.choice(SHOULDERS)}" fill="{shoulders}"/>'
        f'<g transform="{head}" fill="{hair}"><circle r="17" fill="{face}"/>{over}</g></svg>'
    )
