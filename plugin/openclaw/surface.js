// What the agent and the user see of memflush. Python does the work behind each name.

// The host's directory of hidden tools shows about 60 characters of each description.
export const TOOLS = [
  {
    name: "memflush_search",
    label: "Search memory",
    description:
      "Search memory for past decisions, notes and conversations. It also holds what was lost to compaction " +
      "or a reset. Use it to recall an earlier preference, constraint, fact or open question. Each hit has " +
      "its date and source.",
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", description: "Keywords, names or identifiers, in the language they were said in." },
        limit: { type: "integer", minimum: 1, maximum: 50, description: "The most hits to return." },
      },
      required: ["query"],
    },
  },
  {
    name: "memflush_remember",
    label: "Remember",
    description:
      "Save a note to memory when the user asks you to remember it. " +
      "Other decisions and facts are saved without your help.",
    parameters: {
      type: "object",
      properties: {
        text: { type: "string", description: "One statement that makes sense alone, in the user's language." },
        kind: {
          type: "string",
          enum: ["decision", "constraint", "open_question", "preference", "correction", "fact", "outcome"],
          description: "What sort of note it is. The default is fact.",
        },
      },
      required: ["text"],
    },
  },
];

export const COMMANDS = [
  { name: "flush", description: "Save what matters in this conversation to memory now" },
  { name: "memflush", description: "Show the state of memory, or turn recording off or on" },
];

/** Constant, because a change to the system prompt costs the provider's cache of the whole history. */
export const GUIDANCE =
  "Long-term memory: before you answer about an earlier decision, preference or conversation that is not in " +
  "view, use the tool memflush_search. When asked to remember something, use memflush_remember. If they are " +
  "not among your direct tools, reach them through tool_search.";
