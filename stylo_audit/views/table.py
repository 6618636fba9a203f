"""The views. Everything that reads, fits, scores or explains goes through this table."""

from stylo_audit.views.clock import Clock
from stylo_audit.views.code import CodeStyle
from stylo_audit.views.fit import Fit
from stylo_audit.views.foreign import Foreign
from stylo_audit.views.headers import Headers
from stylo_audit.views.message import Message
from stylo_audit.views.oddities import Oddities
from stylo_audit.views.paths import Paths
from stylo_audit.views.risk import RiskView
from stylo_audit.views.text import Text
from stylo_audit.views.view import View

VIEWS: tuple[View, ...] = (
    CodeStyle(),
    Text(),
    Paths(),
    Fit(),
    Message(),
    Clock(),
    Headers(),
    Foreign(),
    RiskView(),
    Oddities(),
)
HABITS = tuple(habit.name for view in VIEWS for habit in view.habits)
SPACES = tuple(space for view in VIEWS for space in view.spaces)
