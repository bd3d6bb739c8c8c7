// `openclaw memflush …`, which reaches the command line whatever is on PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";

export const CLI_COMMAND = { name: "memflush", description: "Check, search and mend memory", hasSubcommands: true };

/** @param {any} program The host's Commander. @param {() => Promise<string>} findPython */
export function addCommand(program, findPython) {
  program
    .command(CLI_COMMAND.name)
    .description(CLI_COMMAND.description)
    .helpOption(false)
    .allowUnknownOption()
    .argument("[arguments...]")
    .action(async (args) => {
      const child = spawn(await findPython(), ["-P", "-m", "memflush", ...args], { stdio: "inherit" });
      const [status] = await once(child, "exit");
      process.exitCode = status ?? 1;
    });
}
