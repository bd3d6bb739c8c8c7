"""A scripted `claude` executable. It speaks the CLI's side to the host, and asks the scripted model.

It compacts its context when it is told "Fill the context" or `/compact`.
"""

import json
import os
import re
import shlex
import sys
import uuid
from http.client import HTTPConnection
from pathlib import Path

MODEL = "anthropic/claude-opus-5"


def put_on_path(environment, folder, model_url):
    """First on it, so that a real one is never run."""
    folder.mkdir()
    command = shlex.join([sys.executable, "-I", __file__, model_url.removeprefix("http://")])
    (folder / "claude").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (folder / "claude").chmod(0o755)
    environment["PATH"] = os.pathsep.join([str(folder), environment["PATH"]])


def send(**message):
    print(json.dumps(message), flush=True)


def option(*names):
    return next((sys.argv[sys.argv.index(name) + 1] for name in names if name in sys.argv), None)


def answer(session, system, prompt, **extras):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    connection = HTTPConnection(sys.argv[1])
    connection.request(
        "POST", "/chat/completions", json.dumps({"model": "cli", "messages": messages} | extras)
    )
    response = connection.getresponse()
    body = response.read().decode()
    if failed := response.status != 200:
        text = f"API Error: {response.status} {body}"
    else:
        text = json.loads(body.splitlines()[0].removeprefix("data: "))["choices"][0]["delta"]["content"]
    usage = {"input_tokens": len(system + prompt) // 4, "output_tokens": len(text) // 4}
    send(type="result", subtype="success", is_error=failed, result=text, session_id=session, usage=usage)


def compact():
    send(type="system", subtype="status", status="compacting")
    send(type="system", subtype="status", status=None, compact_result="success")


def keep_history(session):
    """The host resumes only a session of which it finds this file."""
    folder = Path.home() / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(Path.cwd()))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{session}.jsonl").write_text('{"message": {"role": "assistant"}}\n')


def chat(session):
    system = prompt = ""
    for line in sys.stdin:
        match json.loads(line):
            case {"type": "control_request", "request_id": id_, "request": request}:
                system = request.get("appendSystemPrompt", system)
                send(
                    type="control_response",
                    response={"subtype": "success", "request_id": id_, "response": {}},
                )
            case {"type": "user", "message": {"content": prompt}}:
                send(type="system", subtype="init", session_id=session, tools=[])
                hook = {"callback_id": "UserPromptSubmit", "input": {"hook_event_name": "UserPromptSubmit"}}
                request = {"subtype": "hook_callback", **hook}
                send(type="control_request", request_id=uuid.uuid4().hex, request=request)
            case {"type": "control_response", "response": response}:
                added = (
                    response.get("response", {}).get("hookSpecificOutput", {}).get("additionalContext", "")
                )
                if "Fill the context" in prompt or prompt.startswith("/compact"):
                    compact()
                keep_history(session)
                answer(session, system, f"{added}\n{prompt}", tools=["its own"])


def main():
    session = option("--session-id", "--resume") or str(uuid.uuid4())
    if "--version" in sys.argv:
        print("2.1.200 (Claude Code)")
    elif "auth" in sys.argv:
        send(loggedIn=True, authMethod="claude.ai")
    elif "--input-format" in sys.argv:
        chat(session)
    elif "--no-session-persistence" in sys.argv:
        answer(session, Path(option("--append-system-prompt-file")).read_text(), sys.stdin.read())
    else:
        compact()
        send(type="result", subtype="success", is_error=False, result="", session_id=session)


if __name__ == "__main__":
    main()
