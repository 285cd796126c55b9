"""Every task by name. A new one takes a line here, and one in run.js."""

from .base import Task
from .describe import Describe
from .identify import Identify

TASKS: dict[str, Task] = {"identify": Identify(), "describe": Describe()}
