"""memflush as it runs inside the gateway: in the background, and for whoever is asking."""

from memflush.service.background import Activity
from memflush.service.conversation import Caller, ChatStatus
from memflush.service.service import Service

__all__ = ["Activity", "Caller", "ChatStatus", "Service"]
