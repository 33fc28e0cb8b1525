import { spawn } from "node:child_process"

const [MEM, CLIENT] = ["mem", "client"]
const DEADLINE_MS = 5000

// Resolves to the text for the model and a line for the user, or to neither. It never rejects, since that would fail the prompt.
function hook(event, session, fields) {
  return new Promise((resolve) => {
    const child = spawn(MEM, ["hook", CLIENT], { stdio: ["pipe", "pipe", "ignore"], detached: true })
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve("")), DEADLINE_MS)
    const finish = (output) => (clearTimeout(timer), resolve(output))
    let output = ""
    child.on("error", () => finish("")).on("close", () => finish(output))
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...session, ...fields }))
  })
    .then(JSON.parse)
    .then((answer) => ({ text: answer.hookSpecificOutput.additionalContext, summary: answer.systemMessage }))
    .catch(() => ({}))
}
