"""What the host must allow before it loads the plugin and shows its tools."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from memflush.config.agents import DEFAULTS
from memflush.config.options import ENTRY
from memflush.config.tree import Key, Tree, dotted, key, list_at, lookup, object_at, text_at
from memflush.errors import InputError
from memflush.setup.openclaw.draft import Draft

PLUGIN = ENTRY[-1]
PLUGIN_LIST = key("plugins.allow")
ACCESS = (*ENTRY, "hooks", "allowConversationAccess")
_TOOLS = ("tools",)
_HOSTS_SEARCH = ("memory_search", "group:memory")


def grant(draft: Draft, tools: list[str]) -> None:
    if lookup(draft.tree, key("plugins.enabled")) is False:
        raise InputError("plugins.enabled is false, so OpenClaw would not load memflush. Turn it on first.")
    if PLUGIN in list_at(draft.tree, key("plugins.deny")):
        raise InputError("plugins.deny names memflush, so OpenClaw would not load it. Take it out first.")
    draft.put((*ENTRY, "enabled"), True, "Enable the plugin.")
    if list_at(draft.tree, PLUGIN_LIST):
        draft.add(PLUGIN_LIST, PLUGIN, "Enable the plugin.")
    draft.put(
        ACCESS, True, "Let memflush read conversations, keep a copy on this machine, and add to prompts."
    )
    why = "Let memflush call each agent's model, or another of OpenClaw's that you pick, at your cost."
    draft.put((*ENTRY, "llm", "allowAgentIdOverride"), True, why)
    draft.put_if_missing((*ENTRY, "llm", "allowModelOverride"), True, why)
    for policy in _policies(draft.tree):
        _show_tools(draft, policy, tools)
    _mind_the_sandbox(draft, tools)


def revoke(draft: Draft, tools: list[str]) -> None:
    why = "Take memflush out of the lists of allowed plugins and tools."
    ours = [PLUGIN, *tools]
    lists = [(*policy, name) for policy in _policies(draft.tree) for name in ("allow", "alsoAllow")]
    for at in (PLUGIN_LIST, *lists):
        # An empty `allow` allows everything, so its last item has to stay.
        if at[-1] != "allow" or any(item not in ours for item in list_at(draft.tree, at)):
            for item in ours:
                draft.discard(at, item, why)


def _policies(config: Tree) -> Iterator[Key]:
    agents = [("agents", "entries", name, *_TOOLS) for name in object_at(config, key("agents.entries"))]
    for scope in (_TOOLS, *agents):
        yield scope
        yield from ((*scope, "byProvider", name) for name in object_at(config, (*scope, "byProvider")))


def _show_tools(draft: Draft, at: Key, tools: list[str]) -> None:
    """The manifest puts our tools in every profile but `minimal`. Only that one, and lists, hide them."""
    policy = object_at(draft.tree, at)
    if denied := [tool for tool in tools if _names(policy, "deny", *_names_for(tool))]:
        draft.warnings.append(f"{dotted(at)}.deny hides {' and '.join(denied)}.")
    if list_at(policy, ("allow",)):
        name = "allow"
    elif policy.get("profile") == "minimal":
        name = "alsoAllow"
        if name not in policy and at[0] == "agents" and list_at(draft.tree, (*_TOOLS, name)):
            return  # it inherits the shared list, which a list of its own would replace
    else:
        return
    hidden = [tool for tool in tools if tool not in denied and not _names(policy, name, *_names_for(tool))]
    # An agent or a provider that is kept from the host's memory is kept from it on purpose.
    if at == _TOOLS or _names(policy, name, *_HOSTS_SEARCH):
        for tool in hidden:
            draft.add(
                (*at, name), tool, f"Add memflush's tools to {dotted(at)}.{name}, which would hide them."
            )
    elif hidden:
        draft.warnings.append(
            f"{dotted(at)} hides {' and '.join(hidden)}. To offer them, add them to its {name}."
        )


def _mind_the_sandbox(draft: Draft, tools: list[str]) -> None:
    at = key("tools.sandbox.tools")
    policy = object_at(draft.tree, at)
    is_open = all(
        _names(policy, "allow", *_names_for(t)) or _names(policy, "alsoAllow", *_names_for(t)) for t in tools
    )
    if text_at(draft.tree, (*DEFAULTS, "sandbox", "mode")) not in ("", "off") and not is_open:
        draft.warnings.append(
            f'Sandboxed sessions see memflush\'s tools only if {dotted(at)} allows "{PLUGIN}".'
        )


def _names_for(tool: str) -> tuple[str, ...]:
    return tool, PLUGIN, "group:plugins"


def _names(policy: Tree, list_name: str, *names: str) -> bool:
    """Whether a list of the policy has a pattern that matches one of the names."""
    return any(
        fnmatchcase(name, str(item).lower()) for item in list_at(policy, (list_name,)) for name in names
    )
