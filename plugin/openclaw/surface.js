// What the agent and the user see of memflush. Python does the work behind each name.

const KINDS = ["decision", "constraint", "open_question", "preference", "correction", "fact", "outcome", "task"];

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
    name: "memflush_expand",
    label: "Expand a memory",
    description:
      "Show the original messages around a memory or a search hit. " +
      "Use it when the exact words or their context matter. It works after compaction too.",
    parameters: {
      type: "object",
      properties: {
        reference: { type: "string", description: "The id at the end of a citation, or a note's path:line." },
      },
      required: ["reference"],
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
        kind: { type: "string", enum: KINDS, description: "The default is fact. A task's text names its day." },
      },
      required: ["text"],
    },
  },
  {
    name: "memflush_preview",
    label: "Preview what to save",
    description:
      "List what is worth saving from this conversation, if asked. " +
      "It saves nothing: the user chooses from the numbered list.",
    parameters: { type: "object", properties: {} },
  },
  {
    name: "memflush_save",
    label: "Save the chosen items",
    description:
      "Save the items that the user chose from memflush_preview. " +
      "Call it only after they have answered. The other items are turned down.",
    parameters: {
      type: "object",
      properties: {
        numbers: { type: "array", items: { type: "integer" }, description: "The user's choice. Empty for none." },
      },
      required: ["numbers"],
    },
  },
  {
    name: "memflush_list",
    label: "List memory",
    description: "List remembered items, the agenda of what is due, or a recap. Each item comes with its id.",
    parameters: {
      type: "object",
      properties: {
        view: { type: "string", enum: ["items", "agenda", "recap"] },
        kind: { type: "string", enum: KINDS },
        project: { type: "string" },
        since: { type: "string", description: "YYYY-MM-DD, of when it was said." },
        until: { type: "string" },
      },
    },
  },
  {
    name: "memflush_change",
    label: "Change a memory",
    description: "Resolve, correct or drop a memory: the user says it is done or wrong. It can be undone.",
    parameters: {
      type: "object",
      properties: {
        id: { type: "string" },
        action: { type: "string", enum: ["resolve", "correct", "drop", "undo"] },
        text: { type: "string", description: "The corrected statement, or a question's answer." },
        due: { type: "string", description: "A task's corrected day, YYYY-MM-DD." },
      },
      required: ["id", "action"],
    },
  },
];

export const COMMANDS = [
  { name: "flush", description: "Save what matters in this conversation to memory now" },
  { name: "memflush", description: "Check and mend memory: agenda, recap, why, last, done, drop, forget, off, on" },
];

/** Constant, because a change to the system prompt costs the provider's cache of the whole history. */
export const GUIDANCE =
  "Long-term memory: before you answer about an earlier decision, preference or conversation that is not in " +
  "view, use the tool memflush_search; memflush_expand shows the messages behind a memory. When asked to " +
  "remember something, use memflush_remember, and when asked what is worth saving, memflush_preview. " +
  "memflush_list has the agenda; when the user says that a memory is done or wrong, use memflush_change. If they " +
  "are not among your direct tools, reach them through tool_search.";
