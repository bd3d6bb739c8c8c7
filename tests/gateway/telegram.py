"""Enough of the Telegram Bot API to give the host direct messages and groups from several people."""

import itertools
import time

from tests.gateway.loopback import LoopbackServer, as_json, eventually

OWNER, GUEST, GROUP = 7001, 7002, -1007003
MERGED_GROUP = -1007004
"""The host routes it into the main session, beside the direct chats."""
FORUM = -1007005
NAMES = {OWNER: "Olga", GUEST: "Gus"}
BOT = {"id": 7000, "is_bot": True, "first_name": "Claw", "username": "claw_bot"}


class Telegram(LoopbackServer):
    def __init__(self):
        self._updates = []
        self._sent = []
        self._ids = itertools.count(1)

    def config(self):
        channel = {
            "enabled": True,
            "botToken": f"{BOT['id']}:unused",
            "apiRoot": self.url,
            "dmPolicy": "allowlist",
            "allowFrom": [str(person) for person in NAMES],
            "groupPolicy": "open",
            "groups": {"*": {"requireMention": False}},
            "streaming": {"mode": "off"},
        }
        merged = {"channel": "telegram", "peer": {"kind": "group", "id": str(MERGED_GROUP)}}
        return {
            "channels": {"telegram": channel},
            "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
            "bindings": [
                {"agentId": "main", "match": merged, "session": {"groupScope": "main"}},
                {"agentId": "main", "match": {"channel": "telegram"}},
            ],
        }

    def received(self, chat):
        """Every text that the bot has sent to a chat."""
        return [text for to, text in self._sent if to == chat]

    def say(self, sender, text, chat=None, topic=None):
        """The bot's reply, in the sender's direct chat unless another is named. Warnings are no reply."""
        chat, number = chat or sender, next(self._ids)
        earlier = len(self.received(chat))
        person = {"id": sender, "is_bot": False, "first_name": NAMES[sender]}
        message = self._message(number, chat, text, topic) | {"from": person}
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        self._updates.append({"update_id": number, "message": message})
        return eventually(
            lambda: next((t for t in self.received(chat)[earlier:] if not t.startswith("⚠️")), None),
            f"a reply to {text!r}",
        )

    def respond(self, path, body):
        match path.rsplit("/", 1)[-1]:
            case "getMe":
                result = BOT | {"can_read_all_group_messages": True}
            case "getWebhookInfo":
                result = {"url": ""}
            case "getUpdates":
                time.sleep(0.2)
                result = [update for update in self._updates if update["update_id"] >= body.get("offset", 0)]
            case "sendMessage":
                self._sent.append((int(body["chat_id"]), body["text"]))
                topic = body.get("message_thread_id")
                result = self._message(next(self._ids), int(body["chat_id"]), body["text"], topic)
            case _:
                result = True
        return as_json({"ok": True, "result": result})

    def _message(self, number, chat, text, topic):
        kind = {"type": "supergroup", "title": "Allotment"} if chat < 0 else {"type": "private"}
        kind |= {"is_forum": True} if chat == FORUM else {}
        message = {"message_id": number, "date": int(time.time()), "chat": {"id": chat, **kind}, "text": text}
        return message | ({"message_thread_id": int(topic), "is_topic_message": True} if topic else {})
