"""Takes the place of the Python child, and misbehaves when a command tells it to."""

import json
import os
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False), flush=True)


def answer(request, /, **facts):
    send(id=request["id"], result={"text": json.dumps(facts, ensure_ascii=False)})


greeting, events, completing = None, [], None
for line in sys.stdin:
    message = json.loads(line)
    params = message.get("params", {})
    match message.get("method"), params.get("args"):
        case "start", _ if refusal := params["config"]["agents"].get("refusal"):
            send(id=message["id"], error={"code": 1, "message": refusal})
        case "start", _ if params["config"]["agents"].get("silent"):
            pass
        case "start", _:
            greeting = params
            send(id=message["id"], result={"recallMs": 50})
        case "prompt", _:
            if "audience" in params:
                send(id=message["id"], result={"standing": "No drilling.", "brief": json.dumps(params)})
            elif params["text"] != "hang":
                send(id=message["id"], result={"standing": "No drilling.", "brief": f"On {params['text']}."})
        case "event", _:
            events.append(params)
        case "turn", _:
            send(id=message["id"], result="The disk is full." if params["caller"].get("isOwner") else None)
        case "command", "crash":
            sys.exit(3)
        case "command", "babble":
            print("not JSON", flush=True)
            print("ERROR from stderr", file=sys.stderr, flush=True)
            answer(message, separator="a\u2028b")
        case "command", str(words) if words.startswith("complete"):
            completing = message
            asked = {"agentId": "main"} | json.loads(words.removeprefix("complete") or "{}")
            send(id=1, method="complete", params={"params": asked, "timeoutMs": 300})
        case None, _:
            answer(completing, **message)
        case _:
            answer(message, pid=os.getpid(), greeting=greeting, events=events, request=params)
