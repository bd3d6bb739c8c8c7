// The host's `llm.complete`, kept from calling a provider that the chat itself does not call.
//
// A direct call goes to the provider even where a CLI or a harness runs the model. That fails, or bills a key
// that the user has for something else. It is refused here, and Python then makes an isolated call.

const EMBEDDED = "openclaw";

export class Models {
  /** @type {Map<string, string>} The runtime on which an agent's model last answered. */
  #seen = new Map();

  /** @param {any} event That of `llm_output`. @param {any} context */
  observe({ provider, model, harnessId }, { agentId }) {
    if (harnessId) this.#seen.set(`${agentId} ${provider}/${model}`, harnessId);
  }

  /** @param {any} runtime The host's `api.runtime`. @param {any} params */
  async complete(runtime, params) {
    const owner = params.execution ? EMBEDDED : this.#runtimeOf(runtime, params);
    if (owner !== EMBEDDED) throw new Error(`the model runs on ${owner}, which takes no direct call`);
    return runtime.llm.complete(params);
  }

  /** The host has no one call for this. Older hosts have none of them. @param {any} runtime @param {any} params */
  #runtimeOf({ agent, config: configs, modelConfig }, { agentId, model: raw }) {
    if (!modelConfig?.resolveModelRuntimePolicy) return EMBEDDED;
    const config = configs.current();
    const primary = modelConfig.resolveDefaultModelForAgent({ cfg: config, agentId });
    const { provider, model } = raw ? named(modelConfig, config, agentId, raw, primary.provider) : primary;
    if (provider.endsWith("-cli")) return provider;

    const chosen = modelConfig.resolveModelRuntimePolicy({ config, provider, modelId: model, agentId }).policy?.id;
    if (chosen && chosen !== "auto" && chosen !== "default") return chosen;
    const agentDir = agent.resolveAgentDir(config, agentId);
    const byLogin = agent.resolveCliBackendDispatchEligibility({ config, provider, model, agentId, agentDir });
    const mayBeCodex = provider === "openai" && config.plugins?.entries?.codex?.enabled;
    return byLogin?.provider ?? this.#seen.get(`${agentId} ${provider}/${model}`) ?? (mayBeCodex ? "codex" : EMBEDDED);
  }
}

/**
 * @param {any} modelConfig @param {any} cfg @param {string} agentId
 * @param {string} raw A model's name or alias. @param {string} defaultProvider
 * @returns {{provider: string, model: string}}
 */
function named(modelConfig, cfg, agentId, raw, defaultProvider) {
  const { ref } = modelConfig.resolveAllowedModelRef({ cfg, catalog: [], raw, defaultProvider, agentId });
  // The host resolves only the models that a chat may switch to.
  const [provider, ...rest] = raw.split("/");
  return ref ?? { provider, model: rest.join("/") };
}
